package cluster

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// This file has the subcommands that only look.

// HDFS's defaults, for what a local file does not have.
const (
	replicas = 3
	group    = "supergroup"
)

func (s *fsShell) test() error {
	switch {
	case len(s.operands) > 1:
		return usageError("Too many arguments: expected 1 but got " + strconv.Itoa(len(s.operands)))
	case len(s.set) == 0:
		return usageError("No test flag given")
	case len(s.set) > 1:
		return usageError("Only one test flag is allowed")
	}
	return s.eachOperand(func(e entry) error {
		if !e.exists || s.set["-d"] && !e.isDir || s.set["-f"] && e.isDir ||
			s.set["-s"] && e.size() == 0 || s.set["-z"] && e.size() > 0 {
			s.failed = true
		}
		return nil
	})
}

func (s *fsShell) cat() error {
	return s.eachOperand(existing(func(e entry) error {
		if e.isDir {
			return pathError(e.shown, isFolder)
		}
		return e.read(func(content io.Reader) (err error) {
			if s.name == "text" {
				content, err = decode(e.at.Base(), content)
			}
			return e.fail(andThen(err, func() error { return s.copyContent(s.out, content) }))
		})
	}))
}

// decode refuses the other formats that -text would decode, rather than pass their bytes off as text.
func decode(name string, content io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(content)
	// A shorter file is plain, and a read that fails will fail again.
	head, _ := buffered.Peek(4)
	switch start := string(head); {
	case strings.HasPrefix(start, "\x1f\x8b"):
		return gzip.NewReader(buffered)
	case start == "SEQ\x06" || start == "Obj\x01" ||
		slices.Contains([]string{".bz2", ".deflate", ".lz4", ".lzo", ".snappy", ".zst"}, path.Ext(name)):
		return nil, errors.New("flowrun decodes only plain text and gzip")
	}
	return buffered, nil
}

func (s *fsShell) ls() error {
	// The column never gets narrower again.
	sizeWidth := 10
	var list func(entries []entry)
	listFolder := func(dir entry) error {
		children, err := dir.children()
		if len(children) > 0 && !s.set["-R"] {
			if !s.set["-C"] {
				s.println(fmt.Sprintf("Found %d items", len(children)))
			}
			slices.SortStableFunc(children, s.listingOrder)
		}
		list(children)
		return err
	}
	list = func(entries []entry) {
		for _, e := range entries {
			sizeWidth = max(sizeWidth, len(strconv.FormatInt(e.size(), 10)))
		}
		s.each(entries, func(e entry) error {
			s.println(s.listingLine(e, sizeWidth))
			if e.isDir && s.set["-R"] && !s.set["-d"] {
				return listFolder(e)
			}
			return nil
		})
	}
	return s.eachOperand(existing(func(e entry) error {
		if e.isDir && !s.set["-d"] {
			return listFolder(e)
		}
		list([]entry{e})
		return nil
	}))
}

func (s *fsShell) listingOrder(a, b entry) int {
	if s.set["-r"] {
		a, b = b, a
	}
	switch {
	case s.set["-t"]:
		return b.modified().Compare(a.modified())
	case s.set["-S"]:
		return cmp.Compare(b.size(), a.size())
	}
	return cmp.Compare(a.at, b.at)
}

func (s *fsShell) listingLine(e entry, sizeWidth int) string {
	if s.set["-C"] {
		return e.shown
	}
	mode, copies, shown := fs.FileMode(0o755), strconv.Itoa(replicas), e.shown
	if e.info != nil {
		mode = e.info.Mode().Perm()
	}
	if e.isDir {
		mode |= fs.ModeDir
		copies = "-"
	}
	if s.set["-q"] {
		shown = strings.Map(printable, shown)
	}
	return fmt.Sprintf("%s %3s %s %s %*s %s %s", mode, copies, s.call.User, group, sizeWidth, s.number(e.size()),
		e.modified().Format("2006-01-02 15:04"), shown)
}

func printable(char rune) rune {
	if unicode.IsGraphic(char) {
		return char
	}
	return '?'
}

// number carries out -h: 1023, 1 K, 1.0 K, 1.5 M. Only an exact multiple has no decimal.
func (s *fsShell) number(n int64) string {
	if !s.set["-h"] || n < 1024 {
		return strconv.FormatInt(n, 10)
	}
	unit, letters := int64(1024), "KMGTPE"
	tenths := func() int64 { return int64(math.Round(float64(n) / float64(unit) * 10)) }
	for tenths() >= 10*1024 {
		unit *= 1024
		letters = letters[1:]
	}
	if n%unit == 0 {
		return fmt.Sprintf("%d %c", n/unit, letters[0])
	}
	return fmt.Sprintf("%d.%d %c", tenths()/10, tenths()%10, letters[0])
}

// totals counts a file or folder and all below it.
type totals struct{ folders, files, bytes int64 }

func (s *fsShell) addUp(e entry, sum *totals) error {
	if !e.isDir {
		sum.files++
		sum.bytes += e.size()
		return nil
	}
	sum.folders++
	children, err := e.children()
	s.each(children, func(child entry) error { return s.addUp(child, sum) })
	return err
}

func (s *fsShell) du() error {
	var rows [][3]string
	addRow := func(e entry) error {
		var sum totals
		err := s.addUp(e, &sum)
		rows = append(rows, [3]string{s.number(sum.bytes), s.number(replicas * sum.bytes), e.shown})
		return err
	}
	err := s.eachOperand(existing(func(e entry) error {
		if !e.isDir || s.set["-s"] {
			return addRow(e)
		}
		children, err := e.children()
		s.each(children, addRow)
		return err
	}))
	if len(rows) > 0 && s.set["-v"] {
		rows = slices.Insert(rows, 0, [3]string{"SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"})
	}
	var widths [2]int
	for _, row := range rows {
		widths = [2]int{max(widths[0], len(row[0])), max(widths[1], len(row[1]))}
	}
	for _, row := range rows {
		s.println(fmt.Sprintf("%-*s  %-*s  %s", widths[0], row[0], widths[1], row[1], row[2]))
	}
	return err
}

func (s *fsShell) count() error {
	printRow := func(quotas [4]string, folders, files, bytes, name string) {
		var line string
		if s.set["-q"] || s.set["-u"] {
			line = fmt.Sprintf("%12s %15s %15s %15s ", quotas[0], quotas[1], quotas[2], quotas[3])
		}
		if !s.set["-u"] {
			line += fmt.Sprintf("%12s %12s %18s ", folders, files, bytes)
		}
		s.println(line + name)
	}
	if s.set["-v"] {
		quotas := [4]string{"QUOTA", "REM_QUOTA", "SPACE_QUOTA", "REM_SPACE_QUOTA"}
		printRow(quotas, "DIR_COUNT", "FILE_COUNT", "CONTENT_SIZE", "PATHNAME")
	}
	return s.eachOperand(existing(func(e entry) error {
		var sum totals
		err := s.addUp(e, &sum)
		quotas := [4]string{"none", "inf", "none", "inf"}
		printRow(quotas, s.number(sum.folders), s.number(sum.files), s.number(sum.bytes), e.shown)
		return err
	}))
}
