package cli

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"time"

	"flowrun/internal/engine"
)

// request describes a run in the project's own folder, which is what a command that runs nothing looks at.
func (c call) request(project *engine.Project) (engine.Request, error) {
	root, err := filepath.Abs(project.Source.Root)
	zone := c.zone()
	now := func() time.Time { return time.Now().In(zone) }
	request := engine.Request{
		Params: project.Params, Outputs: project.Outputs, Start: now(), Now: now,
		Number: 1, UUID: newUUID(), User: c.user(), Project: root, Root: root,
	}
	if c.flags.IsSet("at") {
		at, _, err := c.timeFlag("at", zone)
		if err != nil {
			return request, err
		}
		request.PinClock(at)
	}
	return request, err
}

// zone returns the local zone under its own name, which a flow can read.
func (c call) zone() *time.Location {
	name := strings.TrimPrefix(c.getenv("TZ"), ":")
	if name == "" {
		name, _ = os.Readlink("/etc/localtime")
	}
	if _, inside, ok := strings.Cut(name, "zoneinfo/"); ok {
		name = inside
	}
	if zone, err := time.LoadLocation(name); err == nil && name != "" {
		return zone
	}
	_, offset := time.Now().Zone()
	return time.FixedZone(time.Now().Format("GMT-07:00"), offset)
}

func (c call) user() string {
	if name := c.getenv("USER"); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "azkaban"
}

func newUUID() string {
	var id [16]byte
	_, _ = rand.Read(id[:])
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
