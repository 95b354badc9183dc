#include "client/cli/model_setup.h"

static int find_name(const char *const *names, const nextsym_value *value)
{
    int index = 0;
    while (names[index] && strcmp(names[index], nextsym_text(value)) != 0)
        index++;
    return names[index] ? index : 0;
}

static enum tokens tokens_of(const nextsym_value *info)
{
    return (enum tokens)find_name(field_choices(FIELD_tokens), nextsym_get(info, "tokens"));
}

static bool agrees(const struct cli *cli, const struct choice *choice, const nextsym_value *setting)
{
    if (choice->param->field == FIELD_labelled)
        return (choice->number != 0) == (cli->hmm == HMM_KIND_LABELLED);
    if (choice->spec.type == TYPE_BOOL)
        return (choice->number != 0) == nextsym_bool(setting);
    if (choice->spec.type == TYPE_INT)
        return choice->integer == nextsym_int(setting);
    if (choice->spec.type == TYPE_REAL)
        return choice->number == nextsym_real(setting);
    return strcmp(option_text(&cli->options, choice->name), nextsym_text(setting)) == 0;
}

// A table's key is the business of its reader.
static bool is_setting(const struct cli *cli, const struct choice *choice)
{
    return choice->group == GROUP_SETTINGS &&
           !(cli->reads_table && choice->param->field == FIELD_key_field);
}

static bool check_settings(struct cli *cli, const nextsym_value *info)
{
    ARRAY_EACH (choice, cli->options.choices) {
        if (!is_setting(cli, choice) || !choice->given || choice->spec.type == TYPE_MAP ||
            agrees(cli, choice, nextsym_get(info, choice->spec.name)))
            continue;
        return CLI_FAIL(cli,
                        "the model \"%s\" was created with another --%s (see `nextsym info`); "
                        "leave that option out, or use another model",
                        cli->model, choice->name);
    }
    return true;
}

static bool create(struct cli *cli)
{
    nextsym_begin(cli->client, "create", cli->model);
    ARRAY_EACH (choice, cli->options.choices)
        if (is_setting(cli, choice) && choice->texts.count && !cli_put_choice(cli, choice))
            return false;
    if (cli->hmm == HMM_KIND_LABELLED && option_find(&cli->options, "labelled")->group == GROUP_OWN)
        nextsym_put_bool(cli->client, "labelled", true);
    cli->model_exists = nextsym_call(cli->client);
    const struct status *status = client_status(cli->client);
    const char *file = option_text(&cli->options, "hmm");
    bool about_file = file && status->code == STATUS_BAD_REQUEST;
    return cli->model_exists ||
           CLI_FAIL(cli, "%s%s%s", about_file ? file : "", about_file ? ": " : "", status->message);
}

static void note_unused_settings(struct cli *cli)
{
    const struct options *options = &cli->options;
    bool watches = option_number(options, "watch", cli->tokens == TOKENS_LOG) != 0;
    if (option_given(options, "budget") && !watches)
        output_note(cli->out, "--budget has no effect, since the model raises no alerts");
    if (option_given(options, "smooth") && cli->hmm != HMM_KIND_LABELLED)
        output_note(cli->out, "--smooth and --no-smooth have no effect without --labelled");
}

// Works out what a new model will be.
static void plan(struct cli *cli)
{
    struct options *options = &cli->options;
    cli->tokens = (enum tokens)option_number(options, "tokens", TOKENS_SYMBOLS);
    cli->column_ruled_out |= option_find(options, "tokens") != NULL;
    if (option_given(options, "hmm")) {
        cli->hmm = HMM_KIND_GIVEN;
    } else if (option_flag(options, "labelled")) {
        cli->hmm = HMM_KIND_LABELLED;
    } else {
        bool predicts_by_hmm = cli->tokens == TOKENS_NUMBERS && !option_flag(options, "watch");
        if (cli->throw_away && !cli->uses_hmm && !predicts_by_hmm &&
            option_number(options, "using", -1) != USING_HMM)
            option_default(options, "states", "0");
        cli->hmm = option_number(options, "states", 1) > 0 ? HMM_KIND_LEARNED : HMM_KIND_NONE;
    }
}

bool model_look_up(struct cli *cli)
{
    static const char *const kinds[] = {"none", "learned", "labelled", "given", NULL};
    const struct options *options = &cli->options;
    bool creates = cli->throw_away || cli->command->reach == REACH_LEARNS;
    if (!creates && option_given(options, "train"))
        return CLI_FAIL(cli,
                        "--train fills a throw-away model; to teach \"%s\", use `nextsym learn`",
                        cli->model);
    nextsym_begin(cli->client, "info", cli->model);
    const nextsym_value *info = nextsym_call(cli->client);
    if (!info && creates && client_status(cli->client)->code == STATUS_NOT_FOUND) {
        plan(cli);
        note_unused_settings(cli);
        if (option_given(options, "key-field") && !cli->reads_table && cli->tokens != TOKENS_LOG)
            return CLI_FAIL(cli, "--key-field needs --symbol-field or --value-field for a table, "
                                 "or else --tokens log");
        if (!cli->throw_away || cli->hmm != HMM_KIND_GIVEN)
            return true;
        if (!create(cli)) // to learn whether the HMM is one of numbers
            return false;
        nextsym_begin(cli->client, "info", cli->model);
        cli->tokens = tokens_of(nextsym_call(cli->client));
        cli->column_ruled_out |= cli->tokens == TOKENS_NUMBERS;
        return true;
    }
    if (!info)
        return CLI_FAIL(cli, "%s", nextsym_error(cli->client));
    cli->tokens = tokens_of(info);
    cli->hmm = (enum hmm_kind)find_name(kinds, nextsym_get(info, "hmm"));
    cli->model_exists = cli->column_ruled_out = true;
    // Only the daemon can tell whether a given HMM is the same.
    return check_settings(cli, info) && (!option_given(options, "hmm") || create(cli));
}

bool model_create_if_missing(struct cli *cli)
{
    return cli->model_exists || create(cli);
}

bool model_lacks_line_end(struct cli *cli)
{
    if (cli->hmm != HMM_KIND_GIVEN ||
        (cli->tokens != TOKENS_CHARS && cli->tokens != TOKENS_BYTES) ||
        !model_create_if_missing(cli))
        return false;
    nextsym_begin(cli->client, "score", cli->model);
    nextsym_put_strings(cli->client, "symbols", (const char *[]){"\n"}, 1);
    return nextsym_int(nextsym_get(nextsym_call(cli->client), "unknown"));
}

const struct input_format *model_input_format(const struct cli *cli)
{
    return cli->hmm == HMM_KIND_LABELLED ? &labelled_format : &text_format;
}
