// The reference parts of docs/cli.md and docs/protocol.md.
#include "client/cli/command_table.h"
#include "client/cli/help.h"
#include "client/manual/manual.h"
#include "common/base/counters.h"

// Ends a row of a table.
static void write_last_cell(const char *text, FILE *out)
{
    for (; *text; text++)
        fprintf(out, "%s%c", *text == '|' ? "\\" : "", *text);
    fputs(" |\n", out);
}

// Those of the group, and any that the command has reworded.
static void write_options(const struct options *options, enum option_group group, FILE *out)
{
    const char *head = "\n| Option | Meaning |\n|---|---|\n";
    ARRAY_EACH (choice, options->choices) {
        if (choice->group != group && !choice->reworded)
            continue;
        fprintf(out, "%s| `%s` | ", head, choice_usage(choice).text);
        write_last_cell(choice_help(choice).text, out);
        head = "";
    }
}

// The rest of those that the command lists.
static void name_shared_options(const struct options *options, FILE *out)
{
    bool any = false;
    ARRAY_EACH (choice, options->choices) {
        if (!choice->listed || choice->group == GROUP_OWN || choice->reworded)
            continue;
        fprintf(out, "%s`--%s`", any ? ", " : "\nOf the [shared options](#shared-options), see ",
                choice->name);
        any = true;
    }
    fputs(any ? ".\n" : "", out);
}

static void write_command(const struct command *command, FILE *out)
{
    fprintf(out, "\n### %s%s%s\n\n%s\n", command->name, command->operands ? " " : "",
            command->operands ? command->operands : "", command->summary);
    if (command->details)
        fprintf(out, "\n%s\n", command->details);
    fprintf(out, "\n<!-- not run: it needs your own files and models -->\n```sh\n%s\n```\n",
            command->example);
    struct options options;
    command_options_init(&options, command);
    write_options(&options, GROUP_OWN, out);
    name_shared_options(&options, out);
    options_free(&options);
}

static void write_commands(FILE *out)
{
    for (const struct command_group *group = command_groups; group->heading; group++) {
        fprintf(out, "\n## %s\n", group->heading);
        for (const struct command *const *command = group->commands; *command; command++)
            write_command(*command, out);
    }
    fputs("\n## Shared options\n\nEach command takes those that make sense for it. "
          "The options of a new model are fixed once it exists.\n",
          out);
    struct options options;
    command_options_init(&options, NULL);
    for (enum option_group group = GROUP_COMMON; group < GROUP_COUNT; group++) {
        fprintf(out, "\n### %s\n", option_group_title(group));
        write_options(&options, group, out);
    }
    options_free(&options);
}

static void write_type(const struct param *param, FILE *out)
{
    static const char *const names[] = {[TYPE_BOOL] = "boolean",
                                        [TYPE_INT] = "integer",
                                        [TYPE_REAL] = "number",
                                        [TYPE_CHOICE] = "",
                                        [TYPE_NAME] = "name",
                                        [TYPE_TEXT] = "text",
                                        [TYPE_SYMBOL] = "symbol",
                                        [TYPE_ARRAY] = "array",
                                        [TYPE_MAP] = "map",
                                        [TYPE_ITEMS] = "array or packed",
                                        [TYPE_CONTEXT] = "array, packed or text"};
    const struct field_spec *field = &field_specs[param->field];
    fputs(names[field->type], out);
    for (size_t i = 0; field->type == TYPE_CHOICE && field_choices(param->field)[i]; i++)
        fprintf(out, "%s`%s`", i ? ", " : "", field_choices(param->field)[i]);
    if ((field->type == TYPE_INT || field->type == TYPE_REAL) && field->most < 0x1p53)
        fprintf(out, ", %.10g to %.10g", field->least, field->most);
    if (param->need == NEED_DEFAULTED)
        fprintf(out, "; default %s", param_default(param).text);
    if (param->need == NEED_REQUIRED)
        fputs("; required", out);
}

static void write_op(const struct op_spec *op, FILE *out)
{
    fprintf(out, "\n### %s\n\n%s\n", op->name, op->help);
    if (op->params->help)
        fputs("\n| Field | Type | Meaning |\n|---|---|---|\n", out);
    for (const struct param *param = op->params; param->help; param++) {
        fprintf(out, "| `%s` | ", field_specs[param->field].name);
        write_type(param, out);
        fputs(" | ", out);
        write_last_cell(param->help, out);
    }
    fprintf(out, "\nReply: %s\n", op->reply);
}

static void write_ops(FILE *out)
{
    fputs("\n## Ops\n", out);
    for (enum op op = 0; op < OP_COUNT; op++)
        if (!op_specs[op].internal)
            write_op(&op_specs[op], out);
    fputs("\n## Error codes\n\n| Code | Meaning |\n|---|---|\n", out);
#define X(name, text, help) STATUS_##name == STATUS_OK ? "" : "| `" text "` | " help " |\n",
    const char *const codes[] = {STATUS_CODES(X)};
#undef X
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        fputs(codes[i], out);
#define X(name, kind, help) "| `" #name "` | " #kind " | " help " |\n"
#define HEAD "\n\n| Name | Kind | Meaning |\n|---|---|---|\n"
    fputs("\n## Counters\n\n`stats` gives these for the daemon:" HEAD DAEMON_COUNTERS(X), out);
    fputs("\nAnd these for each model:" HEAD MODEL_COUNTERS(X), out);
#undef X
}

void reference_refresh(const char *page, FILE *out)
{
    const char *mark = strstr(page, "\n<!-- generated: ");
    const char *rest = mark ? strchrnul(mark + 1, '\n') : strchr(page, '\0');
    fwrite(page, 1, (size_t)(rest - page), out);
    if (!mark)
        return;
    fputc('\n', out);
    (span_starts_with(span_of(mark), span_of("\n<!-- generated: ops")) ? write_ops
                                                                       : write_commands)(out);
}
