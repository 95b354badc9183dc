#include "client/cli/terminal/keys.h"

#include <sys/ttydefaults.h>

#include "client/cli/terminal/terminal.h"
#include "common/text/characters.h"

enum { ESCAPE = 0x1B, DELETE = 0x7F, PASTE_BEGINS = 200, PASTE_ENDS = 201 };
// An escape with nothing after it for this long is the key of that name.
enum { ESCAPE_MS = 50 };

// Terminals differ: xterm ends Home and End with a letter, and tmux, Linux and rxvt number them.
static enum key sequence_key(int last, unsigned number)
{
    static const struct {
        int last;
        unsigned number;
        enum key key;
    } keys[] = {{'A', 0, KEY_UP},         {'B', 0, KEY_DOWN},       {'C', 0, KEY_RIGHT},
                {'D', 0, KEY_LEFT},       {'H', 0, KEY_LINE_START}, {'~', 1, KEY_LINE_START},
                {'~', 7, KEY_LINE_START}, {'F', 0, KEY_LINE_END},   {'~', 4, KEY_LINE_END},
                {'~', 8, KEY_LINE_END},   {'~', 3, KEY_DELETE}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].last == last && (last != '~' || keys[i].number == number))
            return keys[i].key;
    return KEY_OTHER;
}

// Reads to the end of a control sequence, so that no part of one is taken for text.
static enum key read_sequence(struct keyboard *keyboard)
{
    int byte = terminal_read(ESCAPE_MS);
    if (byte != '[' && byte != 'O')
        return KEY_OTHER;
    unsigned number = 0;
    while ((byte = terminal_read(ESCAPE_MS)) >= ' ' && byte < '@')
        number = 10 * number + (unsigned)(byte - '0');
    if (byte == '~' && (number == PASTE_BEGINS || number == PASTE_ENDS))
        keyboard->pasting = number == PASTE_BEGINS;
    return sequence_key(byte, number);
}

// Reads a character, however slowly its bytes come. Bytes that are not UTF-8 are dropped.
static enum key add_byte(struct keyboard *keyboard, int byte)
{
    struct span text = {keyboard->text, keyboard->size};
    bool continues = (byte & 0xC0) == 0x80 && utf8_unfinished_size(text) == text.size;
    text.size = continues ? text.size : 0;
    keyboard->text[text.size++] = (char)byte;
    keyboard->size = text.size;
    return utf8_valid_size(text) == text.size ? KEY_TEXT : KEY_OTHER;
}

static enum key control_key(int byte)
{
    switch (byte) {
    case TERMINAL_TIMEOUT:
        return KEY_TIMEOUT;
    case TERMINAL_GONE:
    case CTRL('D'):
        return KEY_END;
    case '\r':
    case '\n':
        return KEY_ENTER;
    case '\t':
        return KEY_TAB;
    case DELETE:
    case '\b':
        return KEY_BACKSPACE;
    case CTRL('A'):
        return KEY_LINE_START;
    case CTRL('E'):
        return KEY_LINE_END;
    case CTRL('W'):
        return KEY_ERASE_WORD;
    case CTRL('U'):
        return KEY_ERASE_LINE;
    default:
        return KEY_OTHER;
    }
}

enum key keyboard_read(struct keyboard *keyboard, int milliseconds)
{
    int byte = terminal_read(milliseconds);
    if (byte == ESCAPE)
        return read_sequence(keyboard);
    if ((byte >= ' ' && byte != DELETE) || (byte == '\t' && keyboard->pasting))
        return add_byte(keyboard, byte);
    return control_key(byte);
}
