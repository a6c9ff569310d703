package oozie

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"flowrun/flow/diag"
	"flowrun/runner"
	"flowrun/runner/event"
)

func (a *attempt) writeMail(host *runner.Host) runner.Result {
	mail := a.action.Email
	var text strings.Builder
	for _, header := range [][2]string{
		{"To", mail.To}, {"Cc", mail.Cc}, {"Bcc", mail.Bcc},
		{"Subject", mail.Subject}, {"X-Attachments", mail.Attachment},
		{"Content-Type", cmp.Or(mail.ContentType, "text/plain") + "; charset=utf-8"},
	} {
		// A line break in a value would start a header of its own.
		if value := strings.Join(strings.Fields(header[1]), " "); value != "" {
			text.WriteString(header[0] + ": " + value + "\n")
		}
	}
	name := a.pathIn("mail") + ".eml"
	err := os.MkdirAll(filepath.Dir(name), 0o700)
	if err == nil {
		err = os.WriteFile(name, []byte(text.String()+"\n"+mail.Body+"\n"), 0o600)
	}
	if err != nil {
		problem := diag.Problemf(diag.Pos{}, "cannot write the mail: %v", err)
		return runner.Result{Problem: problem.WithLocalCause(), Code: "EM007"}
	}
	host.Note(event.Info, fmt.Sprintf("not sent: mail to %s, %q, is in %s", mail.To, mail.Subject, name), "")
	return runner.Result{}
}
