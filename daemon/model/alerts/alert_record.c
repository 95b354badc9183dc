#include "daemon/model/alerts/alert_record.h"

static void save_name(struct symbol_name name, struct writer *writer)
{
    write_span(writer, name.symbol);
    write_span(writer, name.template);
}

static struct symbol_name load_name(struct reader *reader)
{
    struct span symbol = read_span(reader);
    return (struct symbol_name){symbol, read_span(reader)};
}

static void save_expected(const struct expected *expected, struct writer *writer)
{
    save_name(expected->name, writer);
    write_double(writer, expected->p);
    write_uint(writer, expected->counted);
    write_uint(writer, expected->usual);
    write_uint(writer, expected->found);
}

static void load_expected(struct expected *expected, struct reader *reader)
{
    expected->name = load_name(reader);
    expected->p = read_double(reader);
    expected->counted = read_bool(reader);
    expected->usual = (uint32_t)read_uint(reader);
    expected->found = (uint32_t)read_uint(reader);
}

// With its NUL. Not by `write_span`, which is for users' text.
static void save_reason(const char *reason, struct writer *writer)
{
    write_uint(writer, strlen(reason) + 1);
    write_raw(writer, (struct span){reason, strlen(reason) + 1});
}

void alert_save(const struct alert *alert, struct writer *writer)
{
    write_uint(writer, alert->number);
    write_uint(writer, alert->resolves);
    write_uint(writer, alert->signature);
    save_reason(alert->reason, writer);
    write_uint(writer, alert->severity);
    write_uint(writer, (uint64_t)alert->time);
    write_uint(writer, (uint16_t)alert->offset);
    write_span(writer, alert->summary);
    write_uint(writer, alert->line);
    write_span(writer, alert->text);
    write_span(writer, alert->sequence);
    save_name(alert->name, writer);
    write_double(writer, alert->bits);
    write_uint(writer, alert->repeats);
    write_uint(writer, alert->expected_count);
    for (size_t i = 0; i < alert->expected_count; i++)
        save_expected(&alert->expected[i], writer);
}

static const char *load_reason(struct reader *reader)
{
    struct span reason = read_span(reader);
    bool ends = reason.size && reason.data[reason.size - 1] == '\0';
    return reader_require(reader, ends) ? reason.data : "";
}

struct alert alert_load(struct reader *reader)
{
    struct alert alert = {.number = read_uint(reader)};
    alert.resolves = read_uint(reader);
    alert.signature = read_uint(reader);
    alert.reason = load_reason(reader);
    alert.severity = (enum severity)read_below(reader, SEVERITY_HIGH + 1);
    alert.time = (int64_t)read_uint(reader);
    alert.offset = (int16_t)read_below(reader, UINT16_MAX + 1);
    alert.summary = read_span(reader);
    alert.line = (uint32_t)read_uint(reader);
    alert.text = read_span(reader);
    alert.sequence = read_span(reader);
    alert.name = load_name(reader);
    alert.bits = read_double(reader);
    alert.repeats = read_uint(reader);
    alert.expected_count = read_below(reader, MOST_EXPECTED + 1);
    for (size_t i = 0; i < alert.expected_count; i++)
        load_expected(&alert.expected[i], reader);
    return alert;
}

static bool name_holds(struct symbol_name name, const struct secret *secret)
{
    return secret_in(secret, name.symbol) || secret_in(secret, name.template);
}

bool alert_holds(const struct alert *alert, const struct secret *secret)
{
    for (size_t i = 0; i < alert->expected_count; i++)
        if (name_holds(alert->expected[i].name, secret))
            return true;
    return secret_in(secret, alert->text) || secret_in(secret, alert->summary) ||
           secret_in(secret, alert->sequence) || name_holds(alert->name, secret);
}
