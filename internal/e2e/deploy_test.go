//go:build unix

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestDeployStopsAtANeededFile(t *testing.T) {
	s := newSandbox(t)
	var downloads atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/manager" {
			downloads.Add(1)
		}
		_, _ = io.WriteString(w, `{"status": "success", "session.id": "1234", "version": "4.0.0"}`)
	}))
	defer server.Close()
	s.writeJob("load", "cat .env")
	s.write("etl/.env", "AREA=north\n")
	deploy := "FLOWRUN_PASSWORD=made-up exec flowrun deploy etl --server " + server.URL + " 2>&1"
	s.start(deploy).finish(1, `the zip lacks \.env`, `nothing was deployed, as the zip lacks`)
	checkEqual(t, "calls about the project", downloads.Load(), 0)
}
