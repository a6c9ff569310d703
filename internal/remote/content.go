package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"flowrun/internal/localfs"
	"flowrun/internal/phrase"
)

// OneLine makes one bounded line of a server's text, with nothing in it that a terminal would act on.
func OneLine(text string) string {
	isSpace := func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) }
	return phrase.Shorten(strings.Join(strings.FieldsFunc(text, isSpace), " "), 2000)
}

// Digest is the same for files with the same content. Oozie's manifests store it.
type Digest struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// DigestOf takes the result of opening a file, and closes that.
func DigestOf(file io.ReadCloser, err error) (Digest, error) {
	if err != nil {
		return Digest{}, err
	}
	defer file.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, file)
	return Digest{size, hex.EncodeToString(hash.Sum(nil))}, err
}

// TempDir makes a private folder, which the caller removes.
func TempDir() (string, error) {
	dir, err := os.MkdirTemp("", "flowrun-")
	if err != nil {
		return "", fmt.Errorf("cannot make a folder in %s: %w", os.TempDir(), localfs.Cause(err))
	}
	return dir, nil
}

// SortedKeys returns the keys of a map in order.
func SortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
