package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"flowrun/runner/event"
)

// checkRuns checks a property on a fake clock. A run that hangs or leaves a goroutine behind fails it too.
func checkRuns(t *testing.T, property func(t *rapid.T, f *fake, options Options)) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			f, options := &fake{jobs: drawJobs(t)}, Options{Slots: rapid.IntRange(1, 4).Draw(t, "slots")}
			property(t, f, options)
			if f.peak > options.Slots || f.running != 0 {
				t.Errorf("%d jobs ran at once in %d slots, and %d outlived the run", f.peak, options.Slots, f.running)
			}
			if len(f.results) != len(f.queued) {
				t.Errorf("the tasks were %q, but the results %v", f.queued, f.results)
			}
			for _, job := range f.queued {
				if results := f.results[job]; len(results) != 1 {
					t.Errorf("%s got %d results", job, len(results))
				} else if !results[0].Killed && !slices.Contains(f.started, job) {
					t.Errorf("%s succeeded without starting", job)
				}
			}
			if len(slices.Compact(slices.Sorted(slices.Values(f.started)))) != len(f.started) {
				t.Errorf("a task started twice: %q", f.started)
			}
		})
	})
}

func (f *fake) mustRun(ctx context.Context, t rapid.TB, options Options) event.Summary {
	t.Helper()
	summary, err := f.run(ctx, options)
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func TestEveryJobRunsWithinTheSlots(t *testing.T) {
	checkRuns(t, func(t *rapid.T, f *fake, options Options) {
		for _, job := range f.mustRun(t.Context(), t, options).Jobs {
			if job.Status != event.Succeeded || job.Attempts != 1 {
				t.Errorf("got %+v, want one attempt that succeeded", job)
			}
		}
	})
}

func TestOneSlotRunsJobsInNodeOrder(t *testing.T) {
	checkRuns(t, func(t *rapid.T, f *fake, _ Options) {
		var want []string
		for _, job := range f.mustRun(t.Context(), t, Options{Slots: 1, NoBackoff: true}).Jobs {
			want = append(want, job.ID)
		}
		if !slices.Equal(f.started, want) {
			t.Errorf("started %q, want %q", f.started, want)
		}
	})
}

func TestEveryTaskGetsOneResultWhateverStopsIt(t *testing.T) {
	checkRuns(t, func(t *rapid.T, f *fake, options Options) {
		for i := range f.jobs {
			f.jobs[i].Kills = rapid.SliceOfN(rapid.IntRange(0, len(f.jobs)-1), 0, 2).Draw(t, "kills")
		}
		options.Timeout = drawMinutes(t, "timeout", 30)
		options.JobTimeout = drawMinutes(t, "job timeout", 6)
		// Whole minutes make a stop often fall on the very moment at which a job ends or is due.
		ctx, cancel := context.WithTimeout(t.Context(), drawMinutes(t, "cancelled after", 30))
		defer cancel()
		for _, job := range f.mustRun(ctx, t, options).Jobs {
			if job.Status.Ended() != slices.Contains(f.queued, job.ID) {
				t.Errorf("%s is %s, and the tasks were %q", job.ID, job.Status, f.queued)
			}
		}
	})
}

func TestNothingStartsAfterACancellation(t *testing.T) {
	checkRuns(t, func(t *rapid.T, f *fake, options Options) {
		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		// Half a minute keeps it apart from the moments at which jobs start.
		after := drawMinutes(t, "cancelled after", 10) + 30*time.Second
		defer time.AfterFunc(after, func() { cancel(errors.New("enough")) }).Stop()
		summary := f.mustRun(ctx, t, options)
		cancelled := summary.Start.Add(after)
		for _, job := range summary.Jobs {
			if job.Start.After(cancelled) || job.End.After(cancelled) && job.Status != event.Killed {
				t.Errorf("cancelled at %v, but got %+v", cancelled, job)
			}
		}
		if (summary.Reason == "enough") == summary.End.Before(cancelled) {
			t.Errorf("cancelled at %v, and ended at %v with %+v", cancelled, summary.End, summary.Outcome)
		}
	})
}

func TestAnObserverErrorStopsTheRun(t *testing.T) {
	checkRuns(t, func(t *rapid.T, f *fake, options Options) {
		// Each job has three events, and after the very last one there is nothing left to stop.
		first := rapid.IntRange(0, 3*len(f.jobs)-1).Draw(t, "first event to fail")
		var failedAt time.Time
		f.onEvent = func(number int, _ event.Event) error {
			if number < first {
				return nil
			}
			if number == first {
				failedAt = time.Now()
			}
			return fmt.Errorf("event %d", number)
		}
		summary, err := f.run(t.Context(), options)
		if want := fmt.Sprint("event ", first); err == nil || err.Error() != want {
			t.Fatalf("got error %v, want %s", err, want)
		}
		for _, job := range summary.Jobs {
			if job.Start.After(failedAt) || job.End.After(failedAt) && job.Status != event.Killed {
				t.Errorf("the observer failed at %v, but got %+v", failedAt, job)
			}
		}
		unfinished := func(job event.JobResult) bool { return job.Status != event.Succeeded }
		if slices.ContainsFunc(summary.Jobs, unfinished) && summary.Reason != err.Error() {
			t.Errorf("the reason is %q, want %q", summary.Reason, err)
		}
	})
}

func TestRun(t *testing.T) {
	const minute = time.Minute
	for _, test := range []struct {
		name    string
		options Options
		jobs    []fakeJob
		want    []event.Status
		reason  string
		lasts   time.Duration
	}{
		{
			name:    "a slot is used again as soon as it is free",
			options: Options{Slots: 2},
			jobs:    []fakeJob{{Takes: 3 * minute}, {Takes: minute}, {Takes: minute}, {Takes: minute}},
			want:    []event.Status{event.Succeeded, event.Succeeded, event.Succeeded, event.Succeeded},
			lasts:   3 * minute,
		},
		{
			name:    "a task holds no slot during its delay",
			options: Options{Slots: 1},
			jobs:    []fakeJob{{Delay: 5 * minute, Takes: minute}, {Takes: 2 * minute}},
			want:    []event.Status{event.Succeeded, event.Succeeded},
			lasts:   6 * minute,
		},
		{
			name:    "NoBackoff drops the delay",
			options: Options{Slots: 1, NoBackoff: true},
			jobs:    []fakeJob{{Delay: time.Hour, Takes: minute}},
			want:    []event.Status{event.Succeeded},
			lasts:   minute,
		},
		{
			name:    "a kill ends a running, a waiting and a delayed task, and no other",
			options: Options{Slots: 2},
			jobs: []fakeJob{
				{Takes: minute, Kills: []int{1, 2, 3}},
				{Takes: time.Hour}, {}, {Delay: time.Hour},
				{Takes: minute},
			},
			want:  []event.Status{event.Succeeded, event.Killed, event.Killed, event.Killed, event.Succeeded},
			lasts: 2 * minute,
		},
		{
			name:    "the run's timeout kills jobs and waits for them to stop",
			options: Options{Slots: 1, Timeout: minute},
			jobs:    []fakeJob{{Takes: time.Hour, StopTakes: minute}, {Parents: []int{0}}},
			want:    []event.Status{event.Killed, event.Ready},
			reason:  "the run took longer than --timeout 1m0s",
			lasts:   2 * minute,
		},
		{
			name:    "a job's timeout spares the others that are running",
			options: Options{Slots: 2, JobTimeout: 3 * minute},
			jobs:    []fakeJob{{Takes: time.Hour}, {Delay: 2 * minute, Takes: 2 * minute}, {Delay: time.Hour}},
			want:    []event.Status{event.Killed, event.Succeeded, event.Killed},
			reason:  "job0 took longer than --job-timeout 3m0s",
			lasts:   4 * minute,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				summary := (&fake{jobs: test.jobs}).mustRun(t.Context(), t, test.options)
				var got []event.Status
				for _, job := range summary.Jobs {
					got = append(got, job.Status)
				}
				lasts := summary.End.Sub(summary.Start)
				if !slices.Equal(got, test.want) || summary.Reason != test.reason || lasts != test.lasts {
					t.Errorf("got %v, %q after %v; want %v, %q after %v",
						got, summary.Reason, lasts, test.want, test.reason, test.lasts)
				}
			})
		})
	}
}
