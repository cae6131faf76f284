package disk

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Why a text cannot be converted from or to a file's encoding. Each is wrapped in an error that gives the details.
var (
	ErrUnknownEncoding = errors.New("its encoding is not supported")
	ErrMalformed       = errors.New("it is not valid in its encoding")
	ErrUnencodable     = errors.New("its encoding cannot hold the new text")
)

// A codec converts between a file's bytes and UTF-8. The zero value leaves bytes as they are.
type codec struct {
	encoding encoding.Encoding
	mark     string // the byte order mark that the file starts with, if any
}

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	utf32LE = utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	utf32BE = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
)

// codecOf returns the codec that a file's byte order mark stands for, or the fallback if it has none.
func codecOf(raw string, fallback codec) codec {
	// UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
	for _, marked := range []codec{{utf32LE, "\xff\xfe\x00\x00"}, {utf32BE, "\x00\x00\xfe\xff"}, {utf16LE, "\xff\xfe"}, {utf16BE, "\xfe\xff"}} {
		if strings.HasPrefix(raw, marked.mark) {
			return marked
		}
	}
	if strings.HasPrefix(raw, "\xef\xbb\xbf") {
		return codec{}
	}
	return fallback
}

// Decoder returns the decoder for a file that starts with the given bytes, or nil if [Read] would not convert it.
// The decoder turns the byte order mark into that of UTF-8.
func Decoder(start []byte) *encoding.Decoder {
	if c := codecOf(string(start[:min(len(start), 4)]), codec{}); c.encoding != nil {
		return c.encoding.NewDecoder()
	}
	return nil
}

// codecNamed looks up an encoding by an editor's name for it. The library's own indexes do not know these spellings,
// and the one for HTML takes Latin-1 for Windows-1252.
func codecNamed(name string) (codec, error) {
	key := squeeze(name)
	switch key {
	case "", "utf8", "utf8bom":
		return codec{}, nil
	case "utf16le", "ucs2le":
		return codec{encoding: utf16LE}, nil
	case "utf16", "utf16be", "ucs2", "ucs2be":
		return codec{encoding: utf16BE}, nil
	case "utf32le", "ucs4le":
		return codec{encoding: utf32LE}, nil
	case "utf32", "utf32be", "ucs4", "ucs4be":
		return codec{encoding: utf32BE}, nil
	case "cp932", "sjis", "shiftjis":
		return codec{encoding: japanese.ShiftJIS}, nil
	case "eucjp":
		return codec{encoding: japanese.EUCJP}, nil
	case "iso2022jp":
		return codec{encoding: japanese.ISO2022JP}, nil
	case "cp949", "euckr":
		return codec{encoding: korean.EUCKR}, nil
	case "cp936", "euccn", "gbk", "gb2312":
		return codec{encoding: simplifiedchinese.GBK}, nil
	case "gb18030":
		return codec{encoding: simplifiedchinese.GB18030}, nil
	case "cp950", "big5", "big5hkscs":
		return codec{encoding: traditionalchinese.Big5}, nil
	case "latin1":
		key = "iso88591"
	case "macroman":
		key = "macintosh"
	case "maccyrillic":
		key = "macintoshcyrillic"
	}
	// The library has names such as "ISO 8859-2", "Windows 1252" and "IBM Code Page 437".
	page := strings.TrimPrefix(strings.TrimPrefix(key, "cp"), "windows")
	for _, candidate := range charmap.All {
		switch squeeze(fmt.Sprint(candidate)) {
		case key, "windows" + page, "ibmcodepage" + page, "windowscodepage" + page:
			return codec{encoding: candidate}, nil
		}
	}
	return codec{}, fmt.Errorf("%w: %.40q", ErrUnknownEncoding, name)
}

// squeeze returns an encoding's name in lower case and without separators.
func squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// decode refuses bytes that encode would not give back, since a patch would then change lines that it does not name.
func (c codec) decode(raw string) (string, error) {
	if c.encoding == nil {
		return raw, nil
	}
	raw = raw[len(c.mark):]
	text, ok := roundTrip(raw, c.encoding.NewDecoder().String, c.encoding.NewEncoder().String)
	if !ok {
		return "", fmt.Errorf("%w, %v", ErrMalformed, c.encoding)
	}
	return text, nil
}

// encode refuses text that decode would not give back.
func (c codec) encode(text string) (string, error) {
	if c.encoding == nil {
		return text, nil
	}
	there, back := c.encoding.NewEncoder().String, c.encoding.NewDecoder().String
	if raw, ok := roundTrip(text, there, back); ok {
		return c.mark + raw, nil
	}
	for _, r := range text {
		if r < 0x80 {
			continue
		}
		if _, ok := roundTrip(string(r), there, back); !ok {
			return "", fmt.Errorf("%w: %v has no %#U", ErrUnencodable, c.encoding, r)
		}
	}
	return "", fmt.Errorf("%w, which is not valid UTF-8", ErrUnencodable)
}

// roundTrip converts a string, and reports whether converting it back gives the same string.
func roundTrip(input string, there, back func(string) (string, error)) (string, bool) {
	output, err := there(input)
	if err != nil {
		return "", false
	}
	again, err := back(output)
	return output, err == nil && again == input
}
