package console

import "flowrun/runner"

// Tails is the observer that keeps the last lines of each job that does not succeed.
type Tails map[string]tail

// Observe implements runner.Observer.
func (t Tails) Observe(event runner.Event) error {
	switch event := event.(type) {
	case runner.Output:
		t[event.Job] = t[event.Job].add(event.Lines)
	case runner.Change:
		if event.Status == runner.Running || event.Status == runner.Succeeded {
			delete(t, event.Job)
		}
	}
	return nil
}

// Of returns those of a job's last attempt.
func (t Tails) Of(job string) []string { return t[job] }
