package runner

import "golang.org/x/sys/unix"

// adoptOrphans makes flowrun the parent of a job's orphans. In a container without an init,
// no one else reaps them, and their group would seem alive for the whole grace.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }
