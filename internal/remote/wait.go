package remote

import (
	"cmp"
	"context"
	"iter"
	"time"
)

// The pause between two calls grows from the first to the longest.
const firstPause, longestPause = 250 * time.Millisecond, 5 * time.Second

// Briefly is how long to keep asking what became of a call.
const Briefly = 3 * time.Second

func longer(pause time.Duration) time.Duration { return min(pause*3/2, longestPause) }

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Tries counts from 1, with a growing pause between the numbers, until limit has passed or ctx ends.
// As one call may time out only after the limit, that never ends it before the third try.
func Tries(ctx context.Context, limit time.Duration) iter.Seq[int] {
	return func(yield func(int) bool) {
		start, pause := time.Now(), firstPause
		for try := 1; yield(try); try++ {
			if try >= 3 && time.Since(start) > limit || Sleep(ctx, pause) != nil {
				return
			}
			pause = longer(pause)
		}
	}
}

// KeepTrying briefly repeats a call that changes nothing, while its error is Temporary.
func KeepTrying[T any](ctx context.Context, call func() (T, error)) (value T, err error) {
	for range Tries(ctx, Briefly) {
		value, err = call()
		if !IsTemporary(err) {
			return value, err
		}
	}
	return value, cmp.Or(context.Cause(ctx), err)
}
