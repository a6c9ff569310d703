package oozie

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"flowrun/flow/oozie"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/phrase"
)

// hdfsClient implements fileSystem with the user's own client, which knows their cluster and their Kerberos ticket.
type hdfsClient struct {
	program string
	env     []string
	// cluster goes before each path. It is "" for the client's default one.
	cluster string
}

func newHDFSClient(env []string, uri oozie.URI) (fileSystem, error) {
	program, err := exec.LookPath("hdfs")
	if err != nil {
		return nil, errors.New("there is no way to the application's files: set server.webhdfs in flowrun.yaml " +
			"to the name node's address, such as http://namenode:9870, or put an hdfs client on the PATH")
	}
	client := hdfsClient{program: program, env: env}
	if uri.Scheme != "" {
		client.cluster = uri.Scheme + "://" + uri.Authority
	}
	return client, nil
}

// run works in a local folder, as the client reads a local path as a URI.
func (h hdfsClient) run(ctx context.Context, dir string, args ...string) (string, error) {
	// The client itself keeps trying a name node that is down for much longer.
	ctx, cancel := context.WithTimeoutCause(ctx, 30*time.Minute, errors.New("it did not end within 30 minutes"))
	defer cancel()
	command := exec.CommandContext(ctx, h.program, append([]string{"dfs"}, args...)...)
	command.Dir = dir
	command.Env = h.env
	command.WaitDelay = time.Second
	shieldFromTerminal(command)
	output, err := command.Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	if ctx.Err() == nil && exited {
		// Its own message follows any warnings of its libraries.
		lines := strings.Split(strings.TrimSpace(string(exit.Stderr)), "\n")
		own := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, args[0][1:]+": ") })
		if own < 0 {
			own = len(lines) - 1
		}
		if strings.HasSuffix(strings.TrimSpace(lines[own]), "No such file or directory") && args[0] == "-ls" {
			return "", nil
		}
		err = errors.New(cmp.Or(phrase.Shorten(lines[own], 500), exit.Error()))
	}
	if err != nil {
		return "", fmt.Errorf("hdfs dfs %s failed: %w", args[0], cmp.Or(context.Cause(ctx), err))
	}
	return string(output), nil
}

var (
	patternCharacter = lazyregexp.New(`[*?\[\]{}\\]`)
	// listedFile captures the type, the size, the time and the path.
	listedFile = lazyregexp.New(`(?m)^([-dl])[-rwxtT]{9}\+? +\S+ +.+? +(\d+) (\d{4}-\d\d-\d\d \d\d:\d\d) (.+?)\r?$`)
	listedSum  = lazyregexp.New(`(?m)^Found (\d+) items`)
)

// source names a path that exists, which the client would take for a pattern.
func (h hdfsClient) source(at string) string {
	return h.cluster + patternCharacter().ReplaceAllString(at, `\$0`)
}

func (h hdfsClient) list(ctx context.Context, dir string) (files []file, err error) {
	output, err := h.run(ctx, "", "-ls", h.source(dir))
	for _, match := range listedFile().FindAllStringSubmatch(output, -1) {
		// Times are only compared with each other, so their zone does not matter.
		size, _ := strconv.ParseInt(match[2], 10, 64)
		modified, _ := time.Parse("2006-01-02 15:04", match[3])
		files = append(files, file{path.Base(match[4]), match[1] == "d", size, modified})
	}
	if sum := listedSum().FindStringSubmatch(output); sum != nil && sum[1] != strconv.Itoa(len(files)) {
		return nil, fmt.Errorf("cannot read what hdfs dfs -ls prints for %s", dir)
	}
	return files, err
}

func (h hdfsClient) get(ctx context.Context, dir string, files []file, local string) error {
	for some := range slices.Chunk(files, 100) {
		args := []string{"-get"}
		for _, f := range some {
			args = append(args, h.source(path.Join(dir, f.name)))
		}
		if _, err := h.run(ctx, local, append(args, ".")...); err != nil {
			return err
		}
	}
	return nil
}

func (h hdfsClient) put(ctx context.Context, local, to string) error {
	_, err := h.run(ctx, "", "-mkdir", "-p", h.cluster+path.Dir(to))
	if err == nil {
		_, err = h.run(ctx, filepath.Dir(local), "-put", filepath.Base(local), h.cluster+to)
	}
	return err
}

func (h hdfsClient) rename(ctx context.Context, from, to string) error {
	_, err := h.run(ctx, "", "-mv", h.source(from), h.cluster+to)
	return err
}

func (h hdfsClient) remove(ctx context.Context, dir string) error {
	_, err := h.run(ctx, "", "-rm", "-r", h.source(dir))
	return err
}
