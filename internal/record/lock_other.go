//go:build !unix

package record

import "os"

func lock(*os.File) {}

func tryLock(*os.File) bool { return true }

func locked(*os.File) bool { return false }
