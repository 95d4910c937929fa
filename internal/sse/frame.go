package sse

import "bytes"

// AppendFrame adds one event. The id may be empty; it and the name are the program's own, and hold no line break.
// The data may hold anything: each of its lines becomes a data field, so none can end the frame or pose as a field.
func AppendFrame(frames []byte, id, name string, data []byte) []byte {
	if id != "" {
		frames = append(append(append(frames, "id: "...), id...), '\n')
	}
	frames = append(append(append(frames, "event: "...), name...), '\n')
	for {
		end := bytes.IndexAny(data, "\r\n")
		if end < 0 {
			return append(append(append(frames, "data: "...), data...), "\n\n"...)
		}
		frames = append(append(append(frames, "data: "...), data[:end]...), '\n')
		if bytes.HasPrefix(data[end:], []byte("\r\n")) {
			end++
		}
		data = data[end+1:]
	}
}
