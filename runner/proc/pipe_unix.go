//go:build unix

package proc

import (
	"errors"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// lingerTime is how long the server waits for a background process to let go of a job's output.
	lingerTime = 5 * time.Second
	// pollInterval is how often a reader asks whether the command has ended.
	pollInterval = 200 * time.Millisecond
	// maxPipeSize is the most that a pipe can hold.
	maxPipeSize = 1 << 20
)

// outputPipe reads a command's output.
// It stays out of the runtime's poller, whose wake-ups cost a short job 4% of its time.
type outputPipe struct {
	fd       int
	writer   *child
	nextPoll time.Time
	// expired means that lingerTime is over or the job was stopped, and late counts the bytes read since.
	expired bool
	late    int
	total   int64
	// passing is set from before a read until what it gave has been passed on.
	passing atomic.Bool
}

// Read goes on past lingerTime with what the pipe still holds:
// behind a slow observer, that is the last output of a job that ended long ago.
func (p *outputPipe) Read(buffer []byte) (int, error) {
	for {
		p.passing.Store(false)
		if now := time.Now(); now.After(p.nextPoll) && !p.expired {
			ended := p.writer.endedAt()
			p.nextPoll = now.Add(pollInterval)
			p.expired = !ended.IsZero() && (now.Sub(ended) >= lingerTime || p.writer.stopped.Load())
		}
		count, err := p.readWithin(buffer, pollInterval)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		// A larger pipe lets a job that prints much go on while its lines are written.
		// Only such jobs get one, as the system limits how many there may be.
		if p.total < maxPipeSize && p.total+int64(count) >= maxPipeSize {
			widenPipe(p.fd)
		}
		p.total += int64(count)
		if p.expired {
			p.late += count
			// A read that leaves room in the buffer has emptied the pipe. What comes later is a background process's.
			if count < len(buffer) || p.late >= maxPipeSize {
				return count, io.EOF
			}
		}
		if count > 0 || err != nil {
			return count, err
		}
	}
}

// readWithin returns 0 and no error if nothing came in time.
func (p *outputPipe) readWithin(buffer []byte, limit time.Duration) (int, error) {
	fds := []unix.PollFd{{Fd: int32(p.fd), Events: unix.POLLIN}}
	if ready, err := unix.Poll(fds, int(limit.Milliseconds())); ready <= 0 {
		return 0, err
	}
	p.passing.Store(true)
	count, err := unix.Read(p.fd, buffer)
	if count == 0 {
		// The process may live on, and CatchUp must not wait for a pipe that it has closed.
		p.passing.Store(false)
		return 0, io.EOF
	}
	return max(count, 0), err
}
