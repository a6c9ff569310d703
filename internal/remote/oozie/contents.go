package oozie

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"flowrun/flow"
	"flowrun/flow/oozie"
	"flowrun/internal/remote"
)

// manifestName is the file in which a deploy lists what it has put there. It is written last.
const manifestName = ".flowrun-manifest.json"

// manifest holds the files by their paths below the application's folder.
type manifest map[string]uploaded

type uploaded struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// copyOut writes a file of the project to a local path, or to none if that is "".
func copyOut(tree *flow.Tree, name, local string) (uploaded, error) {
	content, err := tree.Open(name)
	if err != nil {
		return uploaded{}, err
	}
	defer content.Close()
	hash, target := sha256.New(), io.Discard
	closeTarget := func() error { return nil }
	if local != "" {
		file, err := create(local)
		if err != nil {
			return uploaded{}, err
		}
		target, closeTarget = file, file.Close
	}
	size, err := io.Copy(io.MultiWriter(hash, target), content)
	return uploaded{size, hex.EncodeToString(hash.Sum(nil))}, cmp.Or(err, closeTarget())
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
			for _, name := range slices.Concat(keys(c.manifest), keys(s.Files), keys(s.Submissions)) {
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

func keys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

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
	for _, dir := range keys(byDir) {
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
	for _, name := range keys(own) {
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
			theirs, err := copyOut(localTree(dir), name, "")
			ours, ownErr := copyOut(s.tree, own[name], "")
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
	for _, dir := range keys(dirs) {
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
	dir, err := os.MkdirTemp("", "flowrun-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	return use(dir)
}

func localTree(dir string) *flow.Tree {
	return &flow.Tree{Open: func(name string) (io.ReadCloser, error) { return os.Open(filepath.Join(dir, name)) }}
}
