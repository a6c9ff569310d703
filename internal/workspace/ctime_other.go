//go:build !linux && !darwin

package workspace

import "io/fs"

func changeTime(info fs.FileInfo) int64 { return info.ModTime().UnixNano() }

func accessTime(fs.FileInfo) int64 { return 0 }

func inode(fs.FileInfo) uint64 { return 0 }
