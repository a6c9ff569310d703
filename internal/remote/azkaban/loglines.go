package azkaban

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
	"time"

	"flowrun/internal/lazyregexp"
	"flowrun/runner/event"
)

const stampLayout = "02-01-2006 15:04:05"

var (
	linePrefix  = lazyregexp.New(`^\d\d-\d\d-\d{4} \d\d:\d\d:\d\d .*? (TRACE|DEBUG|INFO|WARN|ERROR|FATAL) - `)
	jobStart    = lazyregexp.New(`(?m)^Starting job .* at (\d+)$`)
	processEnd  = lazyregexp.New(`^Process (?:with id (\d+) )?completed (?:un)?successfully in \d+ seconds\.$`)
	javaClasses = lazyregexp.New(`^(Caused by: )?([\w$]+(\.[\w$]+)+: )*`)
	// These come with every failure or kill, and say nothing that the job's status does not.
	routineError = lazyregexp.New(
		`^(Job run (failed|killed)|Kill has been called|.* cause: |[\w.]+ProcessFailureException)`)
)

// splitLine takes off what the server puts before a line. A line that goes on from another has no level.
func splitLine(line string) (level, text string) {
	match := linePrefix().FindStringSubmatch(line[:min(len(line), 2<<10)])
	if match == nil {
		return "", line
	}
	return match[1], line[len(match[0]):]
}

// isBeginning reports whether a log starts as that of a job does.
func isBeginning(head string) bool {
	for line := range strings.Lines(head[:min(len(head), headSize)]) {
		if _, text := splitLine(line); jobStart().MatchString(text) {
			return true
		}
	}
	return false
}

func withoutClasses(exception string) string { return javaClasses().ReplaceAllString(exception, "") }

// place is the part of a job's log that a line is in.
type place int

const (
	// unknown lasts if a site has a layout of its own for the lines, which are then all shown.
	unknown place = iota
	inServer
	beforeProcess
	inProperties
	inProcess
)

// logParser tells a job's own lines from the server's. Both have the same prefix, so it goes by their place in the log.
type logParser struct {
	job     string
	attempt int
	events  event.Observer

	place place
	// pid is "" before 3.80.0, when the log began to name the process.
	pid                  string
	failure              string
	afterError, finished bool

	// now is the time of the current line, which has stamp. shift is the true time less the log's.
	now, start time.Time
	stamp      string
	shift      time.Duration
	output     []byte
}

func (s *logParser) parse(lines iter.Seq[string]) error {
	for line := range lines {
		level, text := splitLine(line)
		if level != "" && line[:len(stampLayout)] != s.stamp {
			if err := s.flush(); err != nil {
				return err
			}
			s.stamp = line[:len(stampLayout)]
			s.setClock()
		}
		if s.isJobOutput(level, text) {
			s.output = append(append(s.output, text...), '\n')
		} else if err := s.note(s.readServerLine(level, text), text); err != nil {
			return err
		}
	}
	return s.flush()
}

func (s *logParser) setClock() {
	wall, err := time.Parse(stampLayout, s.stamp)
	if err == nil && !s.start.IsZero() && wall.Add(s.shift).After(s.now) {
		s.now = wall.Add(s.shift).Local()
	}
}

// isJobOutput reports whether the job printed a line, and moves on to the place after it.
func (s *logParser) isJobOutput(level, text string) bool {
	switch s.place {
	case unknown, inServer:
		if level == "" {
			return s.place == unknown
		}
		s.place = inServer
		if strings.HasPrefix(text, "Working directory: ") {
			s.place = beforeProcess
		}
		return false
	case inProperties:
		if strings.HasPrefix(text, "****** End Job properties") {
			s.place = beforeProcess
		}
		return false
	case beforeProcess:
		if strings.HasPrefix(text, "******   Job properties") {
			s.place = inProperties
			return false
		}
		s.place = inProcess
		s.pid = ""
		if pid, isNamed := strings.CutPrefix(text, "Spawned process with "); isNamed {
			s.pid = strings.TrimPrefix(strings.Replace(pid, "unknown process id", "0", 1), "id ")
			return false
		}
	}
	// A process that could not be started has no line for its end.
	if level == "ERROR" && strings.HasPrefix(text, "Job run ") {
		s.place = inServer
		return false
	}
	if strings.HasPrefix(text, "Process ") {
		end := processEnd().FindStringSubmatch(text)
		if end != nil && (s.pid == "" || s.pid == end[1]) {
			s.place = inServer
			return false
		}
	}
	// The oldest releases log a job's standard error as ERROR.
	return level == "INFO" || level == "" || level == "ERROR" && s.pid == "" && !routineError().MatchString(text)
}

// readServerLine takes what it needs from one of the server's lines, and says how much the line matters.
func (s *logParser) readServerLine(level, text string) event.Level {
	isCause := level == "" && (s.afterError || strings.HasPrefix(text, "Caused by: "))
	s.afterError = level == "ERROR"
	start := jobStart().FindStringSubmatch(text)
	switch {
	case isCause:
		s.failure = strings.NewReplacer("Process exited with code", "exit status",
			"Process has not yet started.", "the server could not start its program, which may be missing there",
		).Replace(plain(withoutClasses(text)))
	case start != nil && s.start.IsZero():
		epoch, _ := strconv.ParseInt(start[1], 10, 64)
		wall, _ := time.Parse(stampLayout, s.stamp)
		s.start = time.UnixMilli(epoch)
		s.now = s.start
		s.shift = s.start.Sub(wall).Round(15 * time.Minute)
	case level == "INFO" && strings.HasPrefix(text, "Finishing job "):
		s.finished = true
	case level == "ERROR" && !routineError().MatchString(text):
		s.failure = cmp.Or(s.failure, plain(text))
		return event.Warning
	case level == "WARN" || level == "FATAL" || strings.HasPrefix(text, "Cannot request memory"):
		return event.Warning
	}
	return event.Detail
}

func (s *logParser) flush() error {
	if len(s.output) == 0 {
		return nil
	}
	lines := s.output
	s.output = s.output[:0]
	// The server merges the two streams.
	return s.events.Observe(event.Output{
		Time: s.now, Job: s.job, Attempt: s.attempt, Stream: event.Stdout, Lines: lines,
	})
}

func (s *logParser) note(level event.Level, text string) error {
	if err := s.flush(); err != nil {
		return err
	}
	return s.events.Observe(event.Note{Time: s.now, Job: s.job, Level: level, Text: plain(text)})
}
