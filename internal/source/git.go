package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/internal/localfs"
)

// Git reads revisions with the user's git, and changes nothing in the repository.
type Git struct {
	// Root is the top folder of the work tree.
	Root string
	Env  []string
}

// FindGit returns the repository that holds a resolved path, which need not exist.
func FindGit(name string, env []string) (Git, error) {
	root, found := localfs.RepositoryRoot(name)
	if !found {
		return Git{}, fmt.Errorf("%s is in no git repository", localfs.Shorten(name))
	}
	// A hook is given these, and they would hold for a submodule too.
	env = slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return key == "GIT_DIR" || key == "GIT_WORK_TREE" || key == "GIT_INDEX_FILE"
	})
	return Git{root, env}, nil
}

func (g Git) run(ctx context.Context, args ...string) (string, error) {
	// A split index would leave a file in the repository, and a sparse checkout would leave files out.
	settings := []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor="}
	command := exec.CommandContext(ctx, "git", append(settings, args...)...)
	command.Dir = g.Root
	command.Env = g.Env
	out, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		err = fmt.Errorf("git %s: %s", args[0], strings.Join(strings.Fields(string(failed.Stderr)), " "))
	}
	return string(out), err
}

// Export writes a revision into the new folder dir as a checkout would, which "git archive" does not.
func (g Git) Export(ctx context.Context, revision, dir string) error {
	if revision == "" || strings.HasPrefix(revision, "-") {
		return fmt.Errorf("%q is not a revision; write one such as git:HEAD or git:main", revision)
	}
	tree, err := g.run(ctx, "rev-parse", "--verify", "--quiet", revision+"^{tree}")
	if _, unknown := errors.AsType[*exec.ExitError](err); unknown || err == nil && strings.HasPrefix(tree, "^") {
		return fmt.Errorf("%s has no revision %q; a shallow clone may have to fetch it", g.Root, revision)
	}
	if err != nil {
		return err
	}
	// The folder also marks the top, at which the search for settings ends.
	if err := os.MkdirAll(filepath.Join(dir, ".git"), 0o700); err != nil {
		return err
	}
	own := Git{g.Root, append(slices.Clip(g.Env), "GIT_INDEX_FILE="+filepath.Join(dir, ".git", "index"))}
	if _, err := own.run(ctx, "read-tree", strings.TrimSpace(tree)); err != nil {
		return err
	}
	if _, err := own.run(ctx, "checkout-index", "--all", "--prefix="+filepath.ToSlash(dir)+"/"); err != nil {
		return err
	}
	listing, err := own.run(ctx, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	return g.exportSubmodules(ctx, listing, dir)
}

// exportSubmodules fills in those that the work tree has.
func (g Git) exportSubmodules(ctx context.Context, listing, dir string) error {
	for line := range strings.SplitSeq(listing, "\x00") {
		entry, isSubmodule := strings.CutPrefix(line, "160000 ")
		if !isSubmodule {
			continue
		}
		commit, _, _ := strings.Cut(entry, " ")
		_, name, _ := strings.Cut(entry, "\t")
		inner := Git{filepath.Join(g.Root, name), g.Env}
		if !localfs.Exists(filepath.Join(inner.Root, ".git")) {
			continue
		}
		if err := inner.Export(ctx, commit, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
