package oozie

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"flowrun/flow"
	"flowrun/flow/oozie"
	"flowrun/internal/localfs"
	"flowrun/internal/remote"
)

// manifestName is the file in which a deploy lists what it has put there. It is written last.
const manifestName = ".flowrun-manifest.json"

// manifest holds the files by their paths below the application's folder.
type manifest map[string]remote.Digest

// copyOut writes a file of the project to a local path.
func copyOut(tree *flow.Tree, name, local string) error {
	content, err := tree.Open(name)
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := create(local)
	if err != nil {
		return err
	}
	return localfs.CopyAndClose(file, content)
}

func create(local string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(local), 0o700); err != nil {
		return nil, err
	}
	return os.Create(local)
}

// contents is what a folder in the cluster holds.
type contents struct {
	dir string
	// files are by their paths below dir. A folder of which flowrun knows nothing is among them, and is not entered.
	files map[string]file
	// manifest is nil if flowrun did not deploy the folder, and written is when it did.
	manifest manifest
	written  time.Time
}

func (s site) read(ctx context.Context, dir string) (contents, error) {
	c := contents{dir: dir, files: map[string]file{}}
	known := map[string]bool{}
	for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
		files, err := s.fs.list(ctx, path.Join(dir, queue[0]))
		if err != nil {
			return c, err
		}
		if queue[0] == "." {
			if err := c.readManifest(ctx, s.fs, files); err != nil {
				return c, err
			}
			own := slices.Concat(remote.SortedKeys(s.Files), remote.SortedKeys(s.Submissions))
			for _, name := range append(own, remote.SortedKeys(c.manifest)...) {
				for ; name != "." && name != "/"; name = path.Dir(name) {
					known[name] = true
				}
			}
		}
		for _, f := range files {
			switch name := path.Join(queue[0], f.name); {
			case !filepath.IsLocal(f.name) || f.name != path.Base(f.name) || f.name == ".":
				return c, fmt.Errorf("%s holds the name %q, which no file here can have", dir, f.name)
			case f.isDir && known[name]:
				queue = append(queue, name)
			case name != manifestName:
				c.files[name] = f
			}
		}
	}
	return c, nil
}

func (c *contents) readManifest(ctx context.Context, fs fileSystem, top []file) error {
	i := slices.IndexFunc(top, func(f file) bool { return f.name == manifestName && !f.isDir })
	if i < 0 || top[i].size > remote.MaxReplySize {
		return nil
	}
	c.written = top[i].modified
	return withTempDir(func(local string) error {
		if err := fs.get(ctx, c.dir, top[i:i+1], local); err != nil {
			return err
		}
		text, err := os.ReadFile(filepath.Join(local, manifestName))
		// With one that is damaged, no file counts as flowrun's.
		if json.Unmarshal(text, &c.manifest) != nil {
			c.manifest = nil
		}
		return err
	})
}

// isUntouched reports whether a file is as a deploy left it, as far as its size and time tell.
func (c contents) isUntouched(name string) bool {
	f := c.files[name]
	was, listed := c.manifest[name]
	return listed && !f.isDir && f.size == was.Size && !f.modified.After(c.written)
}

// fetch copies files to their paths below a local folder.
func (c contents) fetch(ctx context.Context, fs fileSystem, names []string, local string) error {
	byDir := map[string][]file{}
	for _, name := range names {
		byDir[path.Dir(name)] = append(byDir[path.Dir(name)], c.files[name])
	}
	for _, dir := range remote.SortedKeys(byDir) {
		to := filepath.Join(local, filepath.FromSlash(dir))
		if err := os.MkdirAll(to, 0o700); err != nil {
			return err
		}
		if err := fs.get(ctx, path.Join(c.dir, dir), byDir[dir], to); err != nil {
			return err
		}
	}
	return nil
}

// differing returns those of the files that are not the same as the project's. own holds its names for them.
func (c contents) differing(ctx context.Context, s site, own map[string]string) (names []string, err error) {
	var alike []string
	for _, name := range remote.SortedKeys(own) {
		local, _ := s.tree.Stat(own[name])
		if f, found := c.files[name]; found && !f.isDir && f.size == local.Size {
			alike = append(alike, name)
		} else {
			names = append(names, name)
		}
	}
	err = withTempDir(func(dir string) error {
		if err := c.fetch(ctx, s.fs, alike, dir); err != nil {
			return err
		}
		for _, name := range alike {
			theirs, err := remote.DigestOf(os.Open(filepath.Join(dir, name)))
			ours, ownErr := remote.DigestOf(s.tree.Open(own[name]))
			if err := cmp.Or(err, ownErr); err != nil {
				return err
			}
			if theirs != ours {
				names = append(names, name)
			}
		}
		return nil
	})
	return names, err
}

// readOutside looks up files that lie anywhere in the cluster, and returns the project's names for them too.
func (s site) readOutside(ctx context.Context, outside map[oozie.Path]string) (contents, map[string]string, error) {
	c, own, dirs := contents{dir: "/", files: map[string]file{}}, map[string]string{}, map[string]bool{}
	for at, name := range outside {
		own[string(at[1:])] = name
		dirs[string(at.Dir())] = true
	}
	for _, dir := range remote.SortedKeys(dirs) {
		files, err := s.fs.list(ctx, dir)
		if err != nil {
			return c, nil, err
		}
		for _, f := range files {
			if name := path.Join(dir, f.name)[1:]; own[name] != "" && !f.isDir {
				c.files[name] = f
			}
		}
	}
	return c, own, nil
}

func withTempDir(use func(dir string) error) error {
	dir, err := remote.TempDir()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	return use(dir)
}
