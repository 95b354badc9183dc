#include <signal.h>
#include <unistd.h>

#include "client/cli/cli_model.h"
#include "client/cli/commands/type/line_draft.h"
#include "client/cli/commands/type/suggestions.h"
#include "client/cli/output/format.h"
#include "client/cli/terminal/canvas.h"
#include "client/cli/terminal/keys.h"

struct editor {
    struct cli *cli;
    struct keyboard keyboard;
    struct canvas canvas;
    struct draft draft;
    const nextsym_value *prediction; // the reply of `predict` for the draft as it is, or NULL
    struct vocab *suggestions;       // from that reply
    size_t chosen;
};

static bool observe(struct editor *editor, struct span text, bool learns, bool last)
{
    nextsym *client = editor->cli->client;
    cli_begin(editor->cli, OP_observe);
    nextsym_put_own_stream(client);
    nextsym_put_bytes(client, "text", text.data, text.size);
    if (!learns)
        nextsym_put_bool(client, "learn", false);
    nextsym_put_bool(client, "end", last);
    nextsym_put_bool(client, "sync", last);
    editor->prediction = NULL;
    return cli_call(editor->cli);
}

static bool learn_settled(struct editor *editor, bool last)
{
    bool learning = option_number(&editor->cli->options, "learn", true) != 0, follows;
    // A request that learns nothing keeps apart two stretches that an edit has come between.
    for (struct span text; (text = draft_take(&editor->draft, &follows)).size;)
        if ((!follows && !observe(editor, span_of("\n"), !learning, false)) ||
            !observe(editor, text, true, false))
            return false;
    return !last || observe(editor, span_of(""), true, true);
}

static bool fetch_prediction(struct editor *editor)
{
    if (!learn_settled(editor, false))
        return false;
    if (editor->prediction)
        return true;
    nextsym *client = editor->cli->client;
    struct span context = draft_context(&editor->draft);
    cli_begin(editor->cli, OP_predict);
    nextsym_put_bytes(client, "context", context.data, context.size);
    nextsym_put_bool(client, "partial", true);
    nextsym_put_bool(client, "loose", true);
    nextsym_put_string(client, "recent", client_name(client));
    editor->prediction = cli_call(editor->cli);
    vocab_free(editor->suggestions);
    editor->suggestions = suggestions_of(editor->prediction, editor->draft.tokens);
    return editor->prediction;
}

// Those that are shown, which leave at least half the terminal to the text.
static size_t suggestion_count(const struct editor *editor)
{
    return MIN(vocab_count(editor->suggestions), editor->canvas.height / 2);
}

// Empty if there is none.
static struct span suggestion(const struct editor *editor, size_t index)
{
    return vocab_text(editor->suggestions, (symbol_id)index);
}

static void draw(struct editor *editor)
{
    struct canvas *canvas = &editor->canvas;
    canvas_begin(canvas);
    struct span line = draft_line(&editor->draft);
    size_t cursor = editor->draft.cursor - editor->draft.line_start;
    canvas_wrap(canvas, span_slice(line, 0, cursor));
    canvas_mark_cursor(canvas);
    canvas_wrap(canvas, span_slice(line, cursor, SIZE_MAX));
    for (size_t i = 0; i < suggestion_count(editor); i++) {
        enum style style = i == editor->chosen ? STYLE_CYAN : STYLE_DIM;
        canvas_next_row(canvas);
        canvas_put(canvas, style, span_of(i == editor->chosen ? "> " : "  "));
        canvas_put(canvas, style, suggestion(editor, i));
    }
    if (!line.size && canvas->height > 2) {
        canvas_next_row(canvas);
        canvas_put(canvas, STYLE_DIM, span_of("Tab accepts, Up and Down choose, Ctrl-D finishes."));
    }
    canvas_show(canvas);
}

// The line stays in view, even if it goes to a file.
static void emit_line(struct editor *editor)
{
    struct output *out = editor->cli->out;
    struct span line = draft_end_line(&editor->draft, !editor->keyboard.pasting);
    canvas_erase(&editor->canvas);
    if (!isatty(STDOUT_FILENO)) {
        byte_array echo = {0};
        format_escaped(&echo, line, ESCAPE_PROSE);
        ARRAY_PUSH(echo, '\n');
        terminal_write(bytes_span(&echo));
        ARRAY_FREE(echo);
    }
    if (output_is_json(out)) {
        row_text(out, "text", line);
        row_end(out);
    } else {
        output_text(out, line);
        output_raw(out, span_of("\n"));
    }
    output_flush(out);
}

static void choose(struct editor *editor, enum key key)
{
    size_t count = suggestion_count(editor);
    if (count)
        editor->chosen = (editor->chosen + (key == KEY_DOWN ? 1 : count - 1)) % count;
}

static void edit(struct editor *editor, enum key key)
{
    static void (*const actions[KEY_OTHER + 1])(struct draft *
                                                draft) = {[KEY_BACKSPACE] = draft_erase_character,
                                                          [KEY_DELETE] = draft_erase_next,
                                                          [KEY_ERASE_WORD] = draft_erase_word,
                                                          [KEY_ERASE_LINE] = draft_erase_line,
                                                          [KEY_LEFT] = draft_move_left,
                                                          [KEY_RIGHT] = draft_move_right,
                                                          [KEY_LINE_START] = draft_move_to_start,
                                                          [KEY_LINE_END] = draft_move_to_end};
    struct draft *draft = &editor->draft;
    if (key == KEY_TEXT)
        draft_type(draft, (struct span){editor->keyboard.text, editor->keyboard.size});
    else if (key == KEY_TAB && suggestion(editor, editor->chosen).size)
        draft_accept(draft, suggestion(editor, editor->chosen),
                     value_span(nextsym_get(editor->prediction, "prefix")));
    else if (actions[key])
        actions[key](draft);
    else if (key == KEY_ENTER)
        emit_line(editor);
    else
        return;
    editor->prediction = NULL;
    editor->chosen = 0;
}

static bool press(struct editor *editor, enum key key)
{
    bool chooses = key == KEY_UP || key == KEY_DOWN;
    if ((chooses || key == KEY_TAB) && !fetch_prediction(editor))
        return false;
    if (chooses)
        choose(editor, key);
    else
        edit(editor, key);
    return learn_settled(editor, false) && !output_closed(editor->cli->out);
}

// Keys that are waiting, as in a paste, go before drawing.
static bool take_keys(struct editor *editor)
{
    canvas_begin(&editor->canvas);
    for (;;) {
        if (!terminal_has_input()) {
            if (!fetch_prediction(editor))
                return false;
            draw(editor);
        }
        enum key key = keyboard_read(&editor->keyboard, -1);
        if (key == KEY_END)
            return true;
        if (!press(editor, key))
            return false;
    }
}

static bool prepare(struct cli *cli)
{
    if (!isatty(STDIN_FILENO))
        return CLI_FAIL(cli, "`type` needs a terminal; for a file or a pipe, use `nextsym learn`");
    if (!model_open(cli))
        return false;
    return cli->tokens != TOKENS_LOG ||
           CLI_FAIL(cli, "a `log` model cannot be typed into; name another with -m");
}

static bool run(struct cli *cli)
{
    if (!prepare(cli) || !terminal_open(SCREEN_INLINE, &cli->status))
        return false;
    struct editor editor = {
        .cli = cli, .canvas.screen = SCREEN_INLINE, .draft.tokens = cli->tokens};
    bool ok = take_keys(&editor);
    if (draft_line(&editor.draft).size)
        emit_line(&editor); // however it ends, no text is lost
    canvas_erase(&editor.canvas);
    cli->signal = terminal_close();
    ok = ok && (cli->signal == SIGINT || learn_settled(&editor, true));
    canvas_free(&editor.canvas);
    draft_release(&editor.draft);
    vocab_free(editor.suggestions);
    return ok;
}

const struct command command_type = {
    .name = "type",
    .summary = "Type text with word suggestions.",
    .details = "Tab accepts the marked suggestion, and Up and Down move the mark. Suggestions "
               "forgive case, accents and one slip. Left, Right, Home and End move in the line. "
               "Backspace and Delete erase a character, Ctrl-W a word and Ctrl-U the line. Enter "
               "writes the line to standard output, and Ctrl-D finishes.\n\n"
               "A word is learned when you begin the next, so a slip that you mend at once is "
               "not. Nor is the last word if you leave by Ctrl-C.",
    .example = "nextsym type --train /usr/share/common-licenses/GPL-3\n"
               "nextsym type -m prose >> notes.txt",
    .reach = REACH_LEARNS,
    .options = OPTIONS(
        SHARED_OPTION("train"), SHARED_OPTION("tokens", .fallback = "words"),
        FIELD_OPTION(predict, k, .help = "How many suggestions."), USING_OPTION(predict),
        FIELD_OPTION(observe, learn, .help = "Learn what is typed; otherwise only suggest.")),
    .run = run,
};
