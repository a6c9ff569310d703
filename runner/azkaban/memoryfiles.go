package azkaban

import (
	"path/filepath"
	"strconv"
	"sync"
)

// memoryFiles hands out the property files of a run that has a folder in memory, which goes with the run.
// It makes and removes them while some job's process is running, so that the next job does not wait for that.
type memoryFiles struct {
	dir string

	mutex sync.Mutex
	// count keeps the names apart. spare exist and are empty, and used are yet to be removed.
	count       int
	spare, used []jobFiles
}

// newNames needs the mutex.
func (m *memoryFiles) newNames() jobFiles {
	m.count++
	suffix := strconv.Itoa(m.count) + "_tmp"
	return jobFiles{props: filepath.Join(m.dir, "job_props_"+suffix), output: filepath.Join(m.dir, "output_"+suffix)}
}

// take returns files that no other job has had, with content in the one for the properties.
func (m *memoryFiles) take(content []byte) (jobFiles, error) {
	m.mutex.Lock()
	if last := len(m.spare) - 1; last >= 0 {
		files := m.spare[last]
		m.spare = m.spare[:last]
		m.mutex.Unlock()
		return files, writePrivate(files.props, content)
	}
	files := m.newNames()
	m.mutex.Unlock()
	return files, files.write(content)
}

func (m *memoryFiles) release(files jobFiles) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.used = append(m.used, files)
}

// restock removes the files that were released, and makes a pair in place of one that was taken.
func (m *memoryFiles) restock() {
	m.mutex.Lock()
	used, needed, files := m.used, len(m.spare) == 0, m.newNames()
	m.used = nil
	m.mutex.Unlock()
	for _, old := range used {
		old.remove()
	}
	// If this fails, the next job tries for itself and reports why.
	if needed && files.write(nil) == nil {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		m.spare = append(m.spare, files)
	}
}
