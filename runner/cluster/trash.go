package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"flowrun/flow/oozie"
	"flowrun/internal/localfs"
)

// Removal says that a file or folder has left its place in a mapped folder.
type Removal struct {
	// From and To are local paths. To is in the trash, unless it was moved to another place that outlasts the run.
	From, To string
}

// DescribeRemovals returns a few lines for the log, however many removals there are.
func DescribeRemovals(removals []Removal) []string {
	const mostLines = 4
	var lines []string
	for i, removal := range removals {
		if rest := removals[i:]; i == mostLines-1 && len(rest) > 1 {
			from, to := removal.From, removal.To
			for _, other := range rest {
				from, to = folderAbove(from, other.From), folderAbove(to, other.To)
			}
			return append(lines, fmt.Sprintf("moved %d more from %s to %s", len(rest), from, to))
		}
		lines = append(lines, fmt.Sprintf("moved %s to %s", removal.From, removal.To))
	}
	return lines
}

// folderAbove returns the deepest path that holds both.
func folderAbove(a, b string) string {
	for !localfs.StartsWith(b, a) && a != filepath.Dir(a) {
		a = filepath.Dir(a)
	}
	return a
}

// outlastsRun reports whether p is among the user's own files, rather than in the stand-in or the run's copy.
func (c Cluster) outlastsRun(p oozie.Path) bool {
	mount, _, found := c.mounts.Find(p)
	return found && (!mount.InProject || c.inPlace())
}

// moveAndReport is moveTo for what is in a mapped folder.
func (c Cluster) moveAndReport(ctx context.Context, from, to string) (arrived bool, err error) {
	arrived, err = moveTo(ctx, from, to)
	if arrived && c.Report != nil {
		c.Report(Removal{from, to})
	}
	return arrived, err
}

// trash moves name, the local path of p, to p's place in the trash. If that is in use, it adds a number.
func (c Cluster) trash(ctx context.Context, p oozie.Path, name string) error {
	switch info, err := os.Lstat(name); {
	case errors.Is(err, fs.ErrNotExist):
		// It went with an earlier match.
		return nil
	case err != nil:
		return err
	case isPipeOrSocket(info.Mode()):
		return os.Remove(name)
	case c.Trash == "":
		return errors.New("there is no trash to keep it in")
	}
	place, err := c.placeInTrash(p)
	if err != nil {
		return fmt.Errorf("cannot make room for it in %s: %w", c.Trash, localfs.Cause(err))
	}
	for n := 0; ; n++ {
		switch arrived, err := c.moveAndReport(ctx, name, numbered(place, n)); {
		case arrived:
			return err
		case errors.Is(err, fs.ErrExist):
		case isGone(name):
			// Another action has deleted it meanwhile.
			return nil
		default:
			return fmt.Errorf("cannot move %s to %s: %w", name, c.Trash, localfs.Cause(err))
		}
	}
}

func isGone(name string) bool {
	_, err := os.Lstat(name)
	return errors.Is(err, fs.ErrNotExist)
}

// placeInTrash makes the folders above p's place.
func (c Cluster) placeInTrash(p oozie.Path) (string, error) {
	place := c.Trash
	if err := os.MkdirAll(place, 0o700); err != nil {
		return "", err
	}
	if p == "/" {
		return filepath.Join(place, "@root"), nil
	}
	for element := range strings.FieldsFuncSeq(string(p.Dir()), func(char rune) bool { return char == '/' }) {
		var err error
		if place, err = makeFolder(filepath.Join(place, element)); err != nil {
			return "", err
		}
	}
	return filepath.Join(place, p.Base()), nil
}

// makeFolder adds a number if a file or a link that was deleted earlier has the name.
func makeFolder(name string) (string, error) {
	for n := 0; ; n++ {
		dir := numbered(name, n)
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			return dir, nil
		}
	}
}

func numbered(name string, n int) string {
	if n == 0 {
		return name
	}
	return name + "." + strconv.Itoa(n)
}
