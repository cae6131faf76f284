package syntax

import (
	"cmp"
	"path"
	"strings"
	"sync"
)

// Language is what the package knows of one kind of file.
type Language struct {
	Name string

	// files holds extensions and whole names, in lower case.
	files []string
	// indentUnit is the customary unit, for a file that has no indented line yet.
	indentUnit string

	lineComment string
	// quotes lists the strings and block comments. Of two with the same beginning, the longer comes first.
	quotes []quote
	// token scans a token that the fields above cannot describe, and reports whether there was one.
	token func(*scanner) bool
	// keyword is told of each word, in languages whose blocks are opened and closed by words.
	keyword func(s *scanner, word string)
	// scanLine replaces the scanning of tokens, in languages that are made of lines.
	scanLine func(*scanner)
	// preprocessor is set if a line that starts with # is a directive.
	preprocessor bool

	statements statementEnd
	// continuations are the tokens with which a line carries on the statement above it.
	continuations []string
	// decorator starts a line that belongs to the declaration below it.
	decorator string
	// declarations are the words that earn a place in an outline even on a single line.
	declarations []string
	// containers are the words that start a block whose members an outline lists.
	containers []string

	// parser is what judges whether a text is well formed.
	parser parserKind
}

// quote describes a string or a block comment.
type quote struct {
	open, close string
	escapes     bool   // a backslash hides the next character
	doubles     bool   // the closer stands for itself when it is written twice
	multiline   bool   // it may go on past the end of a line
	nests       bool   // each opener inside it needs a closer of its own
	comment     bool   // it is no code
	code        string // this starts code inside it, up to the matching bracket
}

// statementEnd says how a statement ends, once its brackets are closed.
type statementEnd uint8

const (
	atDedent       statementEnd = iota // before the next line that is indented no deeper
	atLineEnd                          // with its line, unless that ends in an operator
	atSemicolon                        // with a semicolon, a comma or a closing brace
	maybeSemicolon                     // as atDedent, or with a semicolon
	atHeading                          // a section ends before the next heading of its rank
)

type parserKind uint8

const (
	scannerOnly parserKind = iota
	noParser
	goParser
	jsonParser
	jsoncParser
	pythonParser
	yamlParser
)

var (
	blockComment  = quote{open: "/*", close: "*/", multiline: true, comment: true}
	doubleQuoted  = quote{open: `"`, close: `"`, escapes: true}
	singleQuoted  = quote{open: "'", close: "'", escapes: true}
	tripleQuoted  = quote{open: `"""`, close: `"""`, escapes: true, multiline: true}
	longQuoted    = quote{open: `"`, close: `"`, escapes: true, multiline: true}
	scriptQuotes  = []quote{blockComment, doubleQuoted, singleQuoted, {open: "`", close: "`", escapes: true, multiline: true, code: "${"}}
	jsonQuotes    = []quote{blockComment, doubleQuoted}
	cContinues    = []string{"else", "catch", "finally", ".", "?", ":", ";", ",", "=", "&&", "||"}
	scriptGoesOn  = []string{"else", "catch", "finally", "extends", "implements", ".", "?", ":", ",", "=", "&", "|", "+", ">"}
	scriptDeclare = []string{"function", "class", "interface", "type", "enum", "namespace", "export"}
	scriptContain = []string{"class", "interface", "namespace", "module", "global", "describe", "suite"}
)

var plainText = Language{
	Name: "text", indentUnit: "    ", scanLine: scanPlainLine, parser: noParser,
	continuations: []string{"else"},
}

var languages = [...]Language{
	{
		Name: "Go", files: []string{".go"}, indentUnit: "\t", parser: goParser,
		lineComment: "//", quotes: []quote{blockComment, doubleQuoted, singleQuoted, {open: "`", close: "`", multiline: true}},
		statements: atLineEnd, declarations: []string{"func", "type", "var", "const"},
	},
	{
		Name: "Python", files: []string{".py", ".pyi", ".pyw", ".bzl"}, indentUnit: "    ", parser: pythonParser,
		lineComment: "#",
		quotes:      []quote{tripleQuoted, {open: "'''", close: "'''", escapes: true, multiline: true}, doubleQuoted, singleQuoted},
		decorator:   "@", continuations: []string{"else", "elif", "except", "finally"},
		declarations: []string{"def", "class"}, containers: []string{"class"},
	},
	{
		Name: "TypeScript", files: []string{".ts", ".mts", ".cts"}, indentUnit: "  ",
		lineComment: "//", quotes: scriptQuotes, token: scriptToken,
		statements: maybeSemicolon, decorator: "@", continuations: scriptGoesOn,
		declarations: scriptDeclare, containers: scriptContain,
	},
	{
		Name: "JavaScript", files: []string{".js", ".mjs", ".cjs", ".jsx", ".tsx"}, indentUnit: "  ",
		lineComment: "//", quotes: scriptQuotes, token: jsxToken,
		statements: maybeSemicolon, decorator: "@", continuations: scriptGoesOn,
		declarations: scriptDeclare, containers: scriptContain,
	},
	{
		Name: "Rust", files: []string{".rs"}, indentUnit: "    ",
		lineComment: "//", token: rustToken,
		quotes:     []quote{{open: "/*", close: "*/", multiline: true, comment: true, nests: true}, longQuoted},
		statements: atSemicolon, decorator: "#[", continuations: []string{"else", ".", "?", ";", ",", "=", ">"},
		declarations: []string{"fn", "struct", "enum", "trait", "impl", "type", "mod", "const", "static"},
		containers:   []string{"impl", "trait", "mod", "extern"},
	},
	{
		Name: "C and C++", files: []string{".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".cu"}, indentUnit: "    ",
		lineComment: "//", quotes: []quote{blockComment, doubleQuoted, singleQuoted}, token: cToken, preprocessor: true,
		statements: atSemicolon, continuations: cContinues,
		declarations: []string{"typedef"}, containers: []string{"class", "struct", "namespace", "extern"},
	},
	{
		Name: "Java", files: []string{".java"}, indentUnit: "    ",
		lineComment: "//", quotes: []quote{blockComment, tripleQuoted, doubleQuoted, singleQuoted},
		statements: atSemicolon, decorator: "@", continuations: cContinues,
		declarations: []string{"class", "interface", "enum", "record"}, containers: []string{"class", "interface", "enum", "record"},
	},
	{
		Name: "C#", files: []string{".cs"}, indentUnit: "    ",
		lineComment: "//", token: csharpToken, preprocessor: true,
		quotes: []quote{
			blockComment, doubleQuoted, singleQuoted,
			{open: `@"`, close: `"`, doubles: true, multiline: true}, {open: `@$"`, close: `"`, doubles: true, multiline: true},
		},
		statements: atSemicolon, decorator: "[", continuations: cContinues,
		declarations: []string{"class", "interface", "enum", "record", "struct"},
		containers:   []string{"class", "interface", "record", "struct", "namespace"},
	},
	{
		Name: "Lua", files: []string{".lua"}, indentUnit: "  ",
		lineComment: "--", quotes: []quote{doubleQuoted, singleQuoted}, token: luaToken, keyword: luaKeyword,
		continuations: []string{"and", "or", ".", ":"}, declarations: []string{"function"}, containers: []string{"describe"},
	},
	{
		Name: "Ruby", files: []string{".rb", ".rake", ".gemspec", "rakefile", "gemfile"}, indentUnit: "  ",
		lineComment: "#", token: rubyToken, keyword: rubyKeyword,
		quotes: []quote{
			{open: `"`, close: `"`, escapes: true, multiline: true, code: "#{"},
			{open: "`", close: "`", escapes: true, multiline: true, code: "#{"},
			{open: "'", close: "'", escapes: true, multiline: true},
		},
		continuations: []string{".", "&."},
		declarations:  []string{"def", "class", "module"}, containers: []string{"class", "module", "describe", "context"},
	},
	{
		Name: "shell", files: []string{".sh", ".bash", ".bashrc", ".bash_profile", ".profile"}, indentUnit: "  ",
		lineComment: "#", token: shellToken, declarations: []string{"function"},
	},
	{
		Name: "JSON with comments", indentUnit: "  ", parser: jsoncParser,
		files: []string{
			".jsonc", ".code-workspace", "tsconfig.json", "jsconfig.json", ".eslintrc.json", "devcontainer.json",
			"settings.json", "launch.json", "tasks.json", "keybindings.json", "extensions.json",
		},
		lineComment: "//", quotes: jsonQuotes, statements: atSemicolon, continuations: []string{":"},
	},
	{
		Name: "JSON", files: []string{".json"}, indentUnit: "  ", parser: jsonParser,
		lineComment: "//", quotes: jsonQuotes, statements: atSemicolon, continuations: []string{":"},
	},
	{
		Name: "YAML", files: []string{".yaml", ".yml"}, indentUnit: "  ", parser: yamlParser,
		lineComment: "#", scanLine: scanYAMLLine,
	},
	{
		Name: "Markdown", files: []string{".md", ".markdown", ".mdx"}, indentUnit: "  ",
		scanLine: scanMarkdownLine, statements: atHeading,
	},
}

// ForPath returns the language of a file, by its name. For a name that it does not know, it returns one that goes by indentation.
func ForPath(file string) *Language {
	name := strings.ToLower(file[strings.LastIndexAny(file, `/\`)+1:])
	// A name such as tsconfig.base.json is known by its first and last parts.
	stem, _, _ := strings.Cut(name, ".")
	extension := path.Ext(name)
	known := languagesByFile()
	return cmp.Or(known[name], known[stem+extension], known[extension], &plainText)
}

var languagesByFile = sync.OnceValue(func() map[string]*Language {
	known := map[string]*Language{}
	for i := range languages {
		for _, file := range languages[i].files {
			known[file] = &languages[i]
		}
	}
	return known
})

// isData reports whether the language holds keys and values, and no declarations.
func (l *Language) isData() bool {
	return l.parser == jsonParser || l.parser == jsoncParser || l.parser == yamlParser
}
