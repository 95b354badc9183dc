#include "common/logs/field_scan.h"

#include <endian.h>
#include <unistr.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/logs/keywords.h"

enum { DEEPEST_NESTING = 32, LONGEST_FIRST_NAME = 32, REPLACEMENT = 0xfffd };

struct scan {
    const char *at, *end;
    struct field field;
    size_t visited;
    field_visitor *visit;
    void *context;
};

// Skips white space, and gives the next byte: NUL at the end.
static inline char peek(struct scan *scan)
{
    while (scan->at < scan->end && (unsigned char)*scan->at <= ' ')
        scan->at++;
    return (char)(scan->at < scan->end ? *scan->at : 0);
}

// The first `quote` or backslash, or else `end`. It tests eight bytes at a step.
static inline const char *find_quote(const char *at, const char *end, char quote)
{
    const uint64_t ones = UINT64_MAX / 255;
    for (uint64_t bytes; end - at >= 8; at += 8) {
        memcpy(&bytes, at, 8);
        bytes = le64toh(bytes);
        uint64_t a = bytes ^ ones * (uint8_t)quote, b = bytes ^ ones * '\\';
        uint64_t zeros = (((a - ones) & ~a) | ((b - ones) & ~b)) & ones << 7;
        if (zeros)
            return at + __builtin_ctzll(zeros) / 8;
    }
    while (at < end && *at != quote && *at != '\\')
        at++;
    return at;
}

// `scan` is at the opening quote.
static inline struct span take_quoted(struct scan *scan)
{
    char quote = *scan->at;
    const char *start = scan->at + 1, *at = start;
    scan->field.escaped = false;
    while ((at = find_quote(at, scan->end, quote)) < scan->end && *at == '\\') {
        scan->field.escaped = true;
        at += MIN(2, scan->end - at);
    }
    scan->at = at + (at < scan->end);
    return (struct span){start, (size_t)(at - start)};
}

static inline void visit_value(struct scan *scan, struct span value, bool quoted)
{
    scan->field.value = value;
    scan->field.quoted = quoted;
    scan->field.escaped &= quoted;
    scan->visited++;
    scan->visit(scan->context, &scan->field);
}

// Past DEEPEST_FIELD, a name takes the place of the one before.
static inline void enter(struct field *field, unsigned depth, uint64_t path, struct span name)
{
    field->depth = MIN(depth + 1, DEEPEST_FIELD);
    field->names[field->depth - 1] = name;
    field->path = XXH3_64bits_withSeed(name.data, name.size, path);
}

static inline struct span take_bare(struct scan *scan)
{
    const char *start = scan->at, *at = start;
    while (at < scan->end && *at != ',' && (*at | 0x20) != '}' && *at > ' ')
        at++;
    scan->at = at;
    return (struct span){start, (size_t)(at - start)};
}

static bool scan_object(struct scan *scan, unsigned nesting, bool in_array);

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_NESTING
static bool scan_array(struct scan *scan, unsigned nesting)
{
    const char *start = ++scan->at;
    struct field outer = {.depth = scan->field.depth, .path = scan->field.path};
    bool plain = false;
    for (char c; (c = peek(scan)) != ']'; scan->at += peek(scan) == ',') {
        if (c == '{' || c == '[') {
            if (nesting == DEEPEST_NESTING ||
                !(c == '{' ? scan_object(scan, nesting + 1, true) : scan_array(scan, nesting + 1)))
                return false;
            scan->field.depth = outer.depth;
            scan->field.path = outer.path;
        } else if ((c == '"' ? take_quoted(scan) : take_bare(scan)).size || c == '"') {
            plain = true;
        } else {
            return false;
        }
    }
    if (plain)
        visit_value(scan, (struct span){start - 1, (size_t)(scan->at - start) + 2}, false);
    scan->at++;
    return true;
}

// In an array, {"key": K, "value": V} is the field K, as OpenTelemetry writes its attributes.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_NESTING
static bool scan_object(struct scan *scan, unsigned nesting, bool in_array)
{
    unsigned depth = scan->field.depth;
    uint64_t path = scan->field.path;
    struct span key = {0};
    for (scan->at++; peek(scan) == '"'; scan->at += peek(scan) == ',') {
        struct span name = take_quoted(scan);
        if (peek(scan) != ':')
            return false;
        scan->at++;
        char c = peek(scan);
        if (in_array && c == '"' && span_equal(name, span_of("key"))) {
            key = take_quoted(scan);
            continue;
        }
        enter(&scan->field, depth, path,
              key.size && span_equal(name, span_of("value")) ? key : name);
        if (c != '{' && c != '[')
            visit_value(scan, c == '"' ? take_quoted(scan) : take_bare(scan), c == '"');
        else if (nesting == DEEPEST_NESTING || !(c == '{' ? scan_object(scan, nesting + 1, false)
                                                          : scan_array(scan, nesting + 1)))
            return false;
    }
    if (peek(scan) != '}')
        return false;
    scan->at++;
    return true;
}

static void scan_begin(struct scan *scan, struct span line, field_visitor *visit, void *context)
{
    scan->at = line.data;
    scan->end = line.data + line.size;
    scan->field.depth = 0;
    scan->field.path = scan->visited = 0;
    scan->field.escaped = false;
    scan->visit = visit;
    scan->context = context;
}

bool json_scan(struct span line, field_visitor *visit, void *context)
{
    struct scan scan;
    scan_begin(&scan, line, visit, context);
    if (peek(&scan) != '{')
        return false;
    bool whole = scan_object(&scan, 0, false);
    // It may be an item of an array that is printed over many lines.
    scan.at += is_one_of(peek(&scan), ",]");
    return !peek(&scan) && scan.visited > !whole;
}

static inline bool is_name_byte(char c)
{
    return is_letter(c) || is_digit(c) || c == '_' || c == '.' || c == '@' || c == '-';
}

static size_t name_size(struct span text)
{
    size_t size = 0;
    while (size < text.size && is_name_byte(text.data[size]))
        size++;
    return size && !is_digit(*text.data) && char_at(text, size) == '=' ? size : 0;
}

bool may_have_fields(struct span line)
{
    char first = char_at(line, 0);
    return first == '{' ||
           (first >= '@' && memchr(line.data, '=', MIN(line.size, LONGEST_FIRST_NAME)) &&
            name_size(line));
}

// Pairs within single quotes, as auditd writes them, count as the line's own.
bool logfmt_scan(struct span line, field_visitor *visit, void *context)
{
    struct scan scan;
    scan_begin(&scan, line, visit, context);
    for (bool nested = false; peek(&scan);) {
        struct span rest = {scan.at, (size_t)(scan.end - scan.at)};
        size_t size = name_size(rest);
        if (!size)
            return false;
        enter(&scan.field, 0, 0, (struct span){rest.data, size});
        const char *start = scan.at += size + 1;
        char c = char_at(rest, size + 1);
        if (c == '\'' && !nested && name_size(span_slice(rest, size + 2, rest.size))) {
            nested = true;
            scan.at++;
            continue;
        }
        while (c != '"' && scan.at < scan.end && *scan.at != ' ' && !(nested && *scan.at == '\''))
            scan.at++;
        visit_value(&scan,
                    c == '"' ? take_quoted(&scan) : (struct span){start, (size_t)(scan.at - start)},
                    c == '"');
        if (nested && peek(&scan) == '\'') {
            nested = false;
            scan.at++;
        }
    }
    return scan.visited > 1;
}

// The code of the "\uXXXX" at the start of `text`, or -1.
static int32_t escaped_code(struct span text)
{
    int32_t code = 0;
    for (size_t i = 2; i < 6; i++) {
        char c = (char)(char_at(text, i) | 0x20);
        if (!is_digit(char_at(text, i)) && (c < 'a' || c > 'f'))
            return -1;
        code = code << 4 | (is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    return span_starts_with(text, span_of("\\u")) ? code : -1;
}

// `text` starts with a backslash. Returns the size of the escape.
static size_t append_escaped(struct span text, byte_array *out)
{
    int32_t code = escaped_code(text), low = escaped_code(span_slice(text, 6, 6));
    if (code < 0) {
        static const char letters[] = "ntrbf\"\\/", bytes[] = "\n\t\r  \"\\/";
        bool known = is_one_of(char_at(text, 1), letters);
        ARRAY_PUSH(*out, known ? bytes[strchr(letters, text.data[1]) - letters] : '\\');
        return known ? 2 : 1;
    }
    bool pair = code >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10;
    if (pair)
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    else if (code >> 11 == 0xd800 >> 11)
        code = REPLACEMENT;
    ARRAY_RESERVE(*out, 4);
    out->count += (size_t)u8_uctomb((uint8_t *)out->items + out->count, (ucs4_t)code, 4);
    return pair ? 12 : 6;
}

void field_append(const struct field *field, byte_array *text)
{
    struct span rest = field->value;
    for (const char *at; field->escaped && (at = memchr(rest.data, '\\', rest.size));) {
        size_t plain = (size_t)(at - rest.data);
        bytes_append(text, (struct span){rest.data, plain});
        size_t size = append_escaped(span_slice(rest, plain, rest.size), text);
        rest = span_slice(rest, plain + size, rest.size);
    }
    bytes_append(text, rest);
}
