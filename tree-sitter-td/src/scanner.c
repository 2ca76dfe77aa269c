// The external scanner. It handles what the grammar's regular expressions cannot: nested comments, directives that only
// count at the start of a line, and reserved words.

#include "tree_sitter/alloc.h"
#include "tree_sitter/parser.h"

#include <string.h>

// In the order of `externals` in grammar.js.
enum Token {
  BLOCK_COMMENT,
  FIRST_DIRECTIVE,
  PASTE = FIRST_DIRECTIVE + 5,
  UNCLOSED,
  RIGHT_BRACE,
  FIRST_KEYWORD,
  TOKEN_COUNT = FIRST_KEYWORD + 21,
};

typedef struct {
  // Error recovery may either skip a token or end the statement before it, and often skips. But it avoids skipping a
  // token that changes the scanner's state. So the scanner flips this bit for each token that must not be skipped.
  bool parity;
  // The last token was an `UNCLOSED` that the parser did not expect.
  bool has_offered_unclosed;
} Scanner;

static const char *const SPELLINGS[TOKEN_COUNT] = {
    [FIRST_DIRECTIVE] = "ifdef", "ifndef", "define", "else", "endif",
    [FIRST_KEYWORD] = "assert", "class", "def", "defm", "defset", "deftype", "defvar", "dump", "foreach", "if",
    "include", "let", "multiclass", "bit", "bits", "code", "dag", "field", "int", "list", "string",
};

static bool is_line_break(int32_t c) { return c == '\n' || c == '\r'; }

static bool is_space(int32_t c) { return c == ' ' || c == '\t' || is_line_break(c); }

static bool is_word_character(int32_t c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static bool end_token(TSLexer *lexer) {
  lexer->mark_end(lexer);
  return true;
}

static bool eat(TSLexer *lexer, int32_t c) {
  if (lexer->lookahead != c) return false;
  lexer->advance(lexer, false);
  return true;
}

// Reads a word, and succeeds if it spells one of the tokens from `first` up to `end`.
static bool scan_word(TSLexer *lexer, enum Token first, enum Token end) {
  char word[sizeof "multiclass"] = {0};
  for (size_t length = 0; is_word_character(lexer->lookahead); length++) {
    if (length == sizeof word - 1) return false;
    word[length] = (char)lexer->lookahead;
    lexer->advance(lexer, false);
  }
  for (enum Token token = first; token < end; token++) {
    if (strcmp(word, SPELLINGS[token]) == 0) {
      lexer->result_symbol = token;
      return true;
    }
  }
  return false;
}

static bool scan_block_comment(TSLexer *lexer) {
  if (!eat(lexer, '*')) return false;
  for (unsigned depth = 1; depth > 0;) {
    if (lexer->eof(lexer)) return false;
    if (eat(lexer, '*')) {
      depth -= eat(lexer, '/');
    } else if (eat(lexer, '/')) {
      depth += eat(lexer, '*');
    } else {
      lexer->advance(lexer, false);
    }
  }
  lexer->result_symbol = BLOCK_COMMENT;
  return true;
}

static bool scan_directive(TSLexer *lexer) {
  if (!scan_word(lexer, FIRST_DIRECTIVE, PASTE)) return false;
  return is_space(lexer->lookahead) || lexer->lookahead == '/' || lexer->eof(lexer);
}

// Scans a keyword or `}` that the parser does not expect. tree-sitter would read such a keyword as a name, so a
// half-typed line would run on into the next. Returning the keyword makes error recovery start exactly where the next
// statement begins.
static bool scan_unexpected(Scanner *scanner, TSLexer *lexer, const bool *valid) {
  if (eat(lexer, '}')) {
    lexer->result_symbol = RIGHT_BRACE;
  } else if (!scan_word(lexer, FIRST_KEYWORD, TOKEN_COUNT)) {
    return false;
  }
  // A paste and a statement keyword are both valid only during error recovery.
  bool is_recovering = valid[PASTE] && valid[FIRST_KEYWORD];
  if (valid[lexer->result_symbol] && !is_recovering) return false;
  scanner->parity = !scanner->parity;
  bool is_in_brackets = valid[UNCLOSED] && !is_recovering;
  // After a comma or an operator the parser expects no `UNCLOSED`, but recovery may still find brackets to close. So
  // offer that token once before the keyword.
  scanner->has_offered_unclosed = !is_in_brackets && !scanner->has_offered_unclosed;
  if (is_in_brackets || scanner->has_offered_unclosed) {
    lexer->result_symbol = UNCLOSED;
    return true;
  }
  return end_token(lexer);
}

bool tree_sitter_td_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
  bool starts_line = false;
  // `UNCLOSED` is empty, and leaves the line break for the next token.
  lexer->mark_end(lexer);
  while (is_space(lexer->lookahead)) {
    starts_line |= is_line_break(lexer->lookahead);
    lexer->advance(lexer, true);
  }
  if (eat(lexer, '/')) return scan_block_comment(lexer) && end_token(lexer);
  // `starts_line` is false at the start of the file and after a comment. So also try a directive wherever `#` cannot be
  // a paste.
  if (eat(lexer, '#')) return (starts_line || !valid[PASTE]) && scan_directive(lexer) && end_token(lexer);
  return starts_line && scan_unexpected(payload, lexer, valid);
}

void *tree_sitter_td_external_scanner_create(void) { return ts_calloc(1, sizeof(Scanner)); }

void tree_sitter_td_external_scanner_destroy(void *payload) { ts_free(payload); }

unsigned tree_sitter_td_external_scanner_serialize(void *payload, char *buffer) {
  const Scanner *scanner = payload;
  buffer[0] = (char)(scanner->parity | scanner->has_offered_unclosed << 1);
  return buffer[0] != 0;
}

void tree_sitter_td_external_scanner_deserialize(void *payload, const char *buffer, unsigned length) {
  char flags = length > 0 ? buffer[0] : 0;
  *(Scanner *)payload = (Scanner){.parity = flags & 1, .has_offered_unclosed = flags & 2};
}
