package intercept

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"flowrun/flow"
	"flowrun/flow/shell"
	"flowrun/runner/proc"
)

// FolderName is that of the folder, in a run's own, with the stand-ins and the copies of scripts.
const FolderName = "calls"

// attemptVariable tells flowrun which attempt a call belongs to. attemptOption sets it, where it would get lost.
const (
	attemptVariable = "FLOWRUN_JOB"
	attemptOption   = "--job="
)

// dispatcherScript starts no other process, so that a call costs little more than starting a shell.
// It claims a slot by creating its file, names the slot on the pipe "requests", and runs the line that it is sent.
const dispatcherScript = `
case $0 in */call|*/callbash) ;; *) set -- "${0##*/}" "$@";; esac
case ${1-} in --job=*) export FLOWRUN_JOB="${1#*=}"; shift;; esac
[ $# -gt 0 ] || exit 0
_fr_piped=
[ -p /dev/fd/1 ] && ! [ /dev/fd/1 -ef /dev/fd/2 ] && _fr_piped=1
_fr_slot=0
set -C
until { printf '%s\0' "${FLOWRUN_JOB-}" $$ "$_fr_piped" "$PWD" "$PATH" "${TZ+=$TZ}" "$@" \
	>"$_fr_dir/$_fr_slot.call"; } 2>/dev/null; do
	[ -e "$_fr_dir/$_fr_slot.call" ] || [ -w "$_fr_dir/requests" ] && [ $_fr_slot -lt 5000 ] || exit 126
	_fr_slot=$((_fr_slot + 1))
done
set +C
[ -p "$_fr_dir/$_fr_slot.reply" ] || command -p mkfifo -m 600 "$_fr_dir/$_fr_slot.reply" || exit 126
_fr_tell() { echo "$_fr_slot $1" >>"$_fr_dir/requests"; }
_fr_tell new
while IFS= read -r _fr_reply <"$_fr_dir/$_fr_slot.reply"; do eval "$_fr_reply"; done
exit 126
`

// folder holds a run's stand-ins, and the pipes over which they reach flowrun.
type folder struct {
	dir string
	// standIns is for the programs that the settings name. clients is for the known clients, and for what scripts name
	// and this machine lacks; a real client does not get it, as it may probe for others.
	standIns, clients string
	requests          *os.File
	closed            chan struct{}
	serving           sync.WaitGroup

	mutex  sync.Mutex
	linked map[string]bool
	// copies holds the path of each copy, by the digest of its name and text.
	copies map[[sha256.Size]byte]string
	// originals holds the name by which the user knows each copy, by the name of the copy's folder.
	originals map[string]string
}

func openFolder(
	dir string, standIns []string, aliases []flow.Mapping, hookPython bool, serve func(*call),
) (*folder, error) {
	f := &folder{
		dir: dir, standIns: filepath.Join(dir, "bin"), clients: filepath.Join(dir, "clients"),
		closed: make(chan struct{}), linked: map[string]bool{}, copies: map[[sha256.Size]byte]string{},
		originals: map[string]string{},
	}
	if strings.ContainsAny(dir, ":\n") {
		return nil, fmt.Errorf("PATH cannot contain the folder %q; set FLOWRUN_HOME to one without a colon", dir)
	}
	requests := filepath.Join(dir, "requests")
	err := errors.Join(
		os.MkdirAll(f.standIns, 0o700), os.Mkdir(f.clients, 0o700), f.writeDispatchers(),
		proc.MakeFIFO(requests), proc.MakeFIFO(filepath.Join(dir, "0.reply")),
		f.link(f.standIns, standIns...), f.link(f.clients, shell.Clients()...),
	)
	if hookPython {
		err = errors.Join(err, f.writePythonHook())
	}
	for _, alias := range aliases {
		err = errors.Join(err, os.Symlink(alias.From, alias.To))
	}
	if err == nil {
		// A stand-in that cannot be started would be passed over for the real program.
		if _, err = exec.LookPath(f.dispatcher()); err != nil {
			err = fmt.Errorf("no program can be started from %s; set FLOWRUN_HOME to another folder", dir)
		}
	}
	if err == nil {
		// Open for writing too, it never reaches its end.
		f.requests, err = os.OpenFile(requests, os.O_RDWR, 0)
	}
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	f.serving.Go(func() { f.listen(serve) })
	return f, nil
}

func (f *folder) dispatcher() string { return filepath.Join(f.dir, "call") }

// bashDispatcher is slower, but passes on the functions that bash exports. sh drops them.
func (f *folder) bashDispatcher() string { return f.dispatcher() + shell.BashSuffix }

func (f *folder) pathFirst() string { return f.standIns + ":" + f.clients }

func (f *folder) writeDispatchers() error {
	body := "\n_fr_dir=" + shell.Quote(f.dir) + dispatcherScript
	return proc.WithoutForks(func() error {
		return errors.Join(
			os.WriteFile(f.dispatcher(), []byte("#!/bin/sh"+body), 0o700),
			os.WriteFile(f.bashDispatcher(), []byte("#!/usr/bin/env bash"+body), 0o700))
	})
}

// link adds stand-ins to one of the two folders.
func (f *folder) link(dir string, names ...string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, name := range names {
		link := filepath.Join(dir, name)
		if f.linked[link] || name == "call" || name == "call"+shell.BashSuffix || filepath.Dir(link) != dir {
			continue
		}
		f.linked[link] = true
		// A file system that ignores case has one link for two names.
		if err := os.Link(f.dispatcher(), link); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// store writes the copy of a script, under the base name of the original, and returns its path.
// shown is the name by which the user knows the original.
func (f *folder) store(name, shown, text string) (string, error) {
	key := sha256.Sum256([]byte(name + "\x00" + text))
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if copied, known := f.copies[key]; known {
		return copied, nil
	}
	dir := filepath.Join(f.dir, "copy"+strconv.Itoa(len(f.copies)+1))
	copied := filepath.Join(dir, filepath.Base(name))
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(copied, []byte(text), 0o600)); err != nil {
		return "", err
	}
	f.copies[key] = copied
	f.originals[filepath.Base(dir)] = shown
	return copied, nil
}

// listen hands each message to the call that has its slot.
func (f *folder) listen(serve func(*call)) {
	slots := map[string]*slot{}
	defer func() {
		for _, s := range slots {
			f.serving.Go(func() {
				s.busy.Wait()
				_ = s.replies.Close()
			})
		}
	}()
	for lines := bufio.NewScanner(f.requests); lines.Scan() && lines.Text() != "stop"; {
		number, message, _ := strings.Cut(lines.Text(), " ")
		s := slots[number]
		if s == nil {
			s = openSlot(f, number)
			slots[number] = s
		}
		s.receive(message, serve)
	}
}

func (f *folder) close() {
	close(f.closed)
	_, _ = f.requests.WriteString("stop\n")
	f.serving.Wait()
	_ = f.requests.Close()
	_ = os.RemoveAll(f.dir)
}
