package disk

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func TestEncodingsAreReadAndWrittenBack(t *testing.T) {
	for _, tt := range []struct{ name, before, text, after string }{
		{"", "\xff\xfe\xe9\x00\r\x00\n\x00", "é\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00!\x00"},
		{"", "\xfe\xff\xd8\x3d\xde\x00", "😀", "\xfe\xff\xd8\x3d\xde\x00\x00!"},
		{"", "\xff\xfe\x00\x00a\x00\x00\x00", "a", "\xff\xfe\x00\x00a\x00\x00\x00!\x00\x00\x00"},
		{"", "\xff\xfe", "", "\xff\xfe!\x00"},
		{"", "caf\xe9", "caf\xe9", "caf\xe9!"},
		{"utf8bom", "\xef\xbb\xbfa", "\ufeffa", "\xef\xbb\xbfa!"},
		{"latin1", "\xef\xbb\xbfé", "\ufeffé", "\xef\xbb\xbfé!"},
		{"utf-16", "\xff\xfea\x00", "a", "\xff\xfea\x00!\x00"},
		{"utf-16le", "a\x00", "a", "a\x00!\x00"},
		{"latin1", "\xe9\x80", "é\u0080", "\xe9\x80!"},
		{"windows1252", "\xe9\x80", "é€", "\xe9\x80!"},
		{"iso-8859-15", "\xa4", "€", "\xa4!"},
		{"cp1251", "\xff", "я", "\xff!"},
		{"cp932", "\x93\xfa", "日", "\x93\xfa!"},
		{"euc-jp", "\xc6\xfc", "日", "\xc6\xfc!"},
	} {
		dir := tree{"f": tt.before}.write(t)
		was, err := ReadAs(filepath.Join(dir, "f"), tt.name)
		if err != nil || was.Content != tt.text {
			t.Errorf("%q as %q: got %q, %v", tt.before, tt.name, was.Content, err)
			continue
		}
		// The second write starts from what the first one returned.
		for _, content := range []string{"first", tt.text + "!"} {
			tx, err := Begin(t.TempDir(), []Step{{Path: filepath.Join(dir, "f"), Was: was, Content: content}})
			must(t, err)
			tx.Finish()
			was = tx.Texts()[0]
		}
		expect(t, dir, tree{"f": tt.after})
	}
}

func TestEditorsNamesAreKnown(t *testing.T) {
	const neovim = "utf-8 latin1 iso-8859-2 iso-8859-9 koi8-r koi8-u macroman cp437 cp850 cp866 cp874 cp1250 cp1257 sjis euc-kr cp949 " +
		"cp936 euc-cn big5 cp950 ucs-2 ucs-2le ucs-4 ucs-4le"
	const vscode = "utf8 utf16be iso88591 iso885916 windows1256 windows874 cp852 cp865 koi8r shiftjis eucjp euckr gbk gb18030 gb2312 big5hkscs"
	for name := range strings.FieldsSeq(neovim + " " + vscode) {
		if _, err := codecNamed(name); err != nil {
			t.Error(err)
		}
	}
}

func TestWhatWouldNotRoundTripIsRefused(t *testing.T) {
	for _, tt := range []struct {
		name, raw, content string
		want               error
		says               string
	}{
		{name: "ebcdic", raw: "a", want: ErrUnknownEncoding, says: "ebcdic"},
		{raw: "\xff\xfea\x00b", want: ErrMalformed, says: "UTF-16LE"},
		{raw: "\xff\xfe\x00\xd8a\x00", want: ErrMalformed},
		{raw: "\xff\xfea\x00\x00\x00", want: ErrBinary},
		{name: "sjis", raw: "\x93", want: ErrMalformed},
		{name: "latin1", raw: "a", content: "é€", want: ErrUnencodable, says: "U+20AC"},
		{raw: "\xff\xfea\x00", content: "\xe9", want: ErrUnencodable},
		{raw: "a", content: "a\x00", want: ErrBinary},
	} {
		dir := tree{"f": tt.raw}.write(t)
		was, err := ReadAs(filepath.Join(dir, "f"), tt.name)
		if err == nil {
			_, err = Begin(t.TempDir(), []Step{{Path: filepath.Join(dir, "f"), Was: was, Content: tt.content}})
		}
		if !errors.Is(err, tt.want) || !strings.Contains(err.Error(), tt.says) {
			t.Errorf("%q as %q, then %q: got %v", tt.raw, tt.name, tt.content, err)
		}
		expect(t, dir, tree{"f": tt.raw})
	}
}
