package source

import (
	"bytes"
	"encoding/binary"
)

const maxIndexBytes = 128 << 20

// indexPaths returns the sorted paths in git's index, whose format is in gitformat-index(5), or none if it is not one.
// The libraries that read it bring a whole git client.
func indexPaths(index []byte) []string {
	const headerSize, sha1Size, sha256Size = 12, 20, 32
	if len(index) < headerSize || !bytes.HasPrefix(index, []byte("DIRC")) {
		return nil
	}
	version, count := binary.BigEndian.Uint32(index[4:]), binary.BigEndian.Uint32(index[8:])
	// The index does not say which hash its repository has. With the wrong one, the names' lengths do not agree.
	if paths := entryPaths(index[headerSize:], version, count, sha1Size); paths != nil {
		return paths
	}
	return entryPaths(index[headerSize:], version, count, sha256Size)
}

func entryPaths(entries []byte, version, count uint32, hashSize int) (paths []string) {
	const statSize, extendedFlag, lengthMask = 40, 0x4000, 0xfff
	previous := ""
	for range count {
		start := statSize + hashSize + 2
		if len(entries) < start+3 {
			return nil
		}
		flags := binary.BigEndian.Uint16(entries[start-2:])
		if flags&extendedFlag != 0 {
			start += 2
		}
		shared := ""
		if version == 4 { // a name is the previous one, less some bytes, with a new end
			dropped, size := offsetNumber(entries[start:])
			shared, start = previous[:max(0, len(previous)-dropped)], start+size
		}
		rest, _, isEnded := bytes.Cut(entries[start:], []byte{0})
		if previous = shared + string(rest); !isEnded || previous == "" || len(previous) != int(flags&lengthMask) {
			return nil
		}
		size := start + len(rest) + 1
		if version < 4 {
			size = (size + 7) &^ 7
		}
		paths, entries = append(paths, previous), entries[min(size, len(entries)):]
	}
	return paths
}

// offsetNumber reads git's number of varying length, in the two bytes that the length of a path can take.
func offsetNumber(data []byte) (number, size int) {
	if data[0] < 0x80 || len(data) < 2 {
		return int(data[0]), 1
	}
	return (int(data[0]&0x7f)+1)<<7 | int(data[1]), 2
}
