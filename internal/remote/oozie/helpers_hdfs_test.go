//go:build unix

package oozie_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// standInHDFS serves a local folder as a name node does, or as a data node if it has none to redirect to.
type standInHDFS struct{ root, dataNode string }

func (h standInHDFS) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, query := h.root+strings.TrimPrefix(r.URL.Path, "/webhdfs/v1"), r.URL.Query()
	switch op := query.Get("op"); {
	case op == "LISTSTATUS":
		entries, err := os.ReadDir(name)
		if err != nil {
			http.Error(w, `{"RemoteException":{"exception":"FileNotFoundException"}}`, http.StatusNotFound)
			return
		}
		var statuses []string
		for _, entry := range entries {
			info, _ := entry.Info()
			statuses = append(statuses, fmt.Sprintf(`{"pathSuffix":%q,"type":%q,"length":%d,"modificationTime":%d}`,
				entry.Name(), map[bool]string{true: "DIRECTORY", false: "FILE"}[entry.IsDir()],
				info.Size(), info.ModTime().UnixMilli()))
		}
		_, _ = fmt.Fprintf(w, `{"FileStatuses":{"FileStatus":[%s]}}`, strings.Join(statuses, ","))
	case op == "RENAME":
		_, _ = fmt.Fprintf(w, `{"boolean":%t}`, move(name, h.root+query.Get("destination")) == nil)
	case op == "DELETE":
		_, _ = fmt.Fprintf(w, `{"boolean":%t}`, os.RemoveAll(name) == nil)
	case h.dataNode != "":
		http.Redirect(w, r, h.dataNode+r.URL.String()+"&namenoderpcaddress=ns1", http.StatusTemporaryRedirect)
	case op == "OPEN":
		content, _ := os.ReadFile(name)
		_, _ = w.Write(content)
	case op == "CREATE":
		content, _ := io.ReadAll(r.Body)
		_ = writeFile(name, string(content))
		w.WriteHeader(http.StatusCreated)
	}
}

// move puts a folder inside a target that exists, as HDFS does.
func move(from, to string) error {
	if _, err := os.Stat(to); err == nil {
		to = filepath.Join(to, filepath.Base(from))
	}
	return os.Rename(from, to)
}

// hdfsMain is hdfs dfs on a local folder. With FAIL_MOVE set, it refuses to move an upload into place.
func hdfsMain(root string, args []string) int {
	local := func(uri string) string {
		return root + strings.ReplaceAll(strings.TrimPrefix(uri, "hdfs://127.0.0.1:8020"), `\`, "")
	}
	copyTo := func(from, to string) error {
		content, err := os.ReadFile(from)
		if err != nil {
			return os.CopyFS(to, os.DirFS(from))
		}
		return os.WriteFile(to, content, 0o644)
	}
	fmt.Fprintln(os.Stderr, "WARN util.NativeCodeLoader: Unable to load native-hadoop library")
	last := args[len(args)-1]
	var err error
	switch args[0] {
	case "-ls":
		err = hdfsList(local(last), last)
	case "-mkdir":
		err = os.MkdirAll(local(last), 0o755)
	case "-put":
		err = copyTo(args[1], local(last))
	case "-get":
		for _, uri := range args[1 : len(args)-1] {
			err = cmp.Or(err, copyTo(local(uri), filepath.Base(local(uri))))
		}
	case "-mv":
		err = errors.New("Permission denied")
		if os.Getenv("FAIL_MOVE") == "" || !strings.Contains(args[1], "-new-") {
			err = move(local(args[1]), local(last))
		}
	case "-rm":
		err = os.RemoveAll(local(last))
	}
	if err != nil {
		reason := strings.Replace(err.Error(), "no such", "No such", 1)
		fmt.Fprintf(os.Stderr, "%s: `%s': %s\n", args[0][1:], last, reason)
		return 1
	}
	return 0
}

func hdfsList(dir, uri string) error {
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		fmt.Printf("Found %d items\n", len(entries))
	}
	for _, entry := range entries {
		info, _ := entry.Info()
		fmt.Printf("%s   3 etl domain users %10d %s %s/%s\n",
			info.Mode(), info.Size(), info.ModTime().Format("2006-01-02 15:04"), uri, entry.Name())
	}
	return err
}
