#include "client/cli/commands/diff/comparison.h"

#include "client/cli/logs/log_file.h"

// Traffic follows the time of day, so only the last few windows say what to expect.
enum { BASELINE_WINDOWS = 6, GRAPHED_WINDOWS = 3, MOST_SLOTS = 64 };

struct reading {
    struct comparison *comparison;
    struct log_file *log;
    struct log_record record;
    bool is_bad, is_graphed; // of the whole log, unless it is compared by time
    struct period whole;     // by time
};

void comparison_init(struct comparison *comparison)
{
    *comparison = (struct comparison){.miner = miner_new()};
    comparison->parser = log_parser_new(comparison->miner, span_of(""));
}

void comparison_free(struct comparison *comparison)
{
    ARRAY_EACH (tally, comparison->tallies) {
        ARRAY_EACH (slot, tally->slots)
            slot_free(slot);
        ARRAY_FREE(tally->slots);
        ARRAY_FREE(tally->in_baselines);
        for (size_t side = 0; side < SIDES; side++)
            ARRAY_FREE(tally->timelines[side].times);
    }
    ARRAY_FREE(comparison->tallies);
    ARRAY_FREE(comparison->baselines);
    excerpts_free(&comparison->excerpts);
    log_parser_free(comparison->parser);
    miner_free(comparison->miner);
}

bool stretch_is_timed(const struct stretch *stretch)
{
    return 2 * stretch->stamped > stretch->events && stretch->period.to > stretch->period.from;
}

// ---- Counting an event

// Slots mostly come in the same order, so the search starts at the value's own index.
static struct slot *find_slot(struct tally *tally, uint32_t id, size_t index)
{
    size_t count = tally->slots.count;
    if (index < count && tally->slots.items[index].id == id)
        return tally->slots.items + index;
    ARRAY_EACH (slot, tally->slots)
        if (slot->id == id)
            return slot;
    if (count == MOST_SLOTS)
        return NULL;
    ARRAY_PUSH(tally->slots, (struct slot){.id = id});
    return tally->slots.items + count;
}

static void add_values(struct reading *reading, struct tally *tally, enum side side)
{
    size_t count;
    const struct log_value *values = log_values_list(reading->record.values, &count);
    for (size_t i = 0; i < count; i++) {
        struct slot *slot = find_slot(tally, values[i].slot, i);
        if (slot)
            slot_add(slot, side, values + i, &reading->comparison->excerpts);
    }
}

static struct tally *count_event(struct reading *reading, enum side side)
{
    struct comparison *comparison = reading->comparison;
    ARRAY_EXTEND(comparison->tallies, (size_t)reading->record.template + 1);
    struct tally *tally = comparison->tallies.items + reading->record.template;
    tally->counts[side]++;
    add_values(reading, tally, side);
    return tally;
}

static void extend_stretch(struct stretch *stretch, const struct log_file *log, int64_t time)
{
    stretch->events++;
    stretch->stamped += log->time.stamped;
    if (log->dated)
        period_extend(&stretch->period, time);
}

static void count_in_baseline(struct reading *reading, size_t baseline, int64_t time, bool graphed)
{
    struct comparison *comparison = reading->comparison;
    struct tally *tally = count_event(reading, SIDE_BEFORE);
    extend_stretch(comparison->baselines.items + baseline, reading->log, time);
    ARRAY_EXTEND(tally->in_baselines, baseline + 1);
    if (!tally->in_baselines.items[baseline]++)
        tally->excerpts[SIDE_BEFORE] = excerpts_keep(&comparison->excerpts);
    if (graphed && reading->log->dated)
        timeline_add(&tally->timelines[SIDE_BEFORE], time);
}

static void count_in_old_window(struct reading *reading, int64_t window)
{
    struct tally *tally = count_event(reading, SIDE_BEFORE);
    tally->old_count = window == tally->old_window ? tally->old_count + 1 : 1;
    tally->old_window = window;
    tally->old_most = MAX(tally->old_most, tally->old_count);
}

static void count_after(struct reading *reading, int64_t time)
{
    struct comparison *comparison = reading->comparison;
    struct tally *tally = count_event(reading, SIDE_AFTER);
    if (!tally->excerpts[SIDE_AFTER]) {
        tally->excerpts[SIDE_AFTER] = excerpts_keep(&comparison->excerpts);
        tally->position = comparison->after.events;
    }
    extend_stretch(&comparison->after, reading->log, time);
    tally->level = MAX(tally->level, reading->record.level);
    tally->trouble |= reading->record.trouble;
    tally->traced |= reading->log->event.traced;
    tally->familiar_until = comparison->familiar;
    comparison->familiar += tally->counts[SIDE_BEFORE] > 0;
    if (reading->log->dated)
        timeline_add(&tally->timelines[SIDE_AFTER], time);
}

// ---- Reading

static void parse_event(struct reading *reading, struct log_file *log)
{
    reading->log = log;
    log_parser_read(reading->comparison->parser, &log->event, true, &reading->record);
    log_file_date(log, reading->record.stamp);
    excerpts_pass(&reading->comparison->excerpts, log->line, log->event.text);
}

static bool take_by_log(struct log_file *log, void *context)
{
    struct reading *reading = context;
    parse_event(reading, log);
    if (reading->is_bad)
        count_after(reading, log->time.milliseconds);
    else
        count_in_baseline(reading, reading->comparison->baselines.count - 1, log->time.milliseconds,
                          reading->is_graphed);
    return true;
}

static void note_bounds(struct reading *reading, struct log_time time, int64_t since)
{
    struct comparison *comparison = reading->comparison;
    period_extend(&reading->whole, since);
    if (since == reading->whole.from)
        comparison->first = time;
    if (since == reading->whole.to)
        comparison->last = time;
    if (since >= 0 && !comparison->after.events) {
        comparison->start = time;
        comparison->start.milliseconds -= since;
    }
}

static bool take_by_time(struct log_file *log, void *context)
{
    struct reading *reading = context;
    struct comparison *comparison = reading->comparison;
    parse_event(reading, log);
    if (!log->dated)
        return true;
    int64_t since = log_time_since(log->time, comparison->at),
            back = (-since - 1) / comparison->window;
    note_bounds(reading, log->time, since);
    if (since < 0 && back >= BASELINE_WINDOWS)
        count_in_old_window(reading, back);
    else if (since < 0)
        count_in_baseline(reading, (size_t)back, since, back < GRAPHED_WINDOWS);
    else if (since < comparison->window)
        count_after(reading, since);
    return true;
}

static bool read_log(struct reading *reading, struct cli *cli, const struct log_paths *log,
                     bool (*take)(struct log_file *log, void *context))
{
    ARRAY_EACH (path, log->paths) {
        excerpts_begin_file(&reading->comparison->excerpts, *path);
        if (!log_file_each(*path, option_text(&cli->options, "encoding"), take, reading,
                           &cli->status))
            return false;
    }
    return true;
}

bool comparison_read_logs(struct comparison *comparison, struct cli *cli,
                          const struct log_paths *logs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct reading reading = {comparison, .is_bad = i == count - 1,
                                  .is_graphed = i == count - 2};
        if (!reading.is_bad)
            ARRAY_EXTEND(comparison->baselines, i + 1);
        if (!read_log(&reading, cli, logs + i, take_by_log))
            return false;
        if (!reading.is_bad && !comparison->baselines.items[i].events)
            return CLI_FAIL(cli, "%s is empty, so it cannot show what is normal",
                            logs[i].paths.items[0]);
    }
    comparison->graphed = comparison->baselines.items[count - 2].period;
    return true;
}

// Gives each window its whole length, as far as the log covers it. One that the log only begins in
// is a baseline only if there is no other.
static void fit_windows(struct comparison *comparison, struct period whole)
{
    int64_t window = comparison->window;
    comparison->baselines.count = (size_t)MAX(1, MIN(BASELINE_WINDOWS, -whole.from / window));
    for (int64_t back = 0; back < (int64_t)comparison->baselines.count; back++)
        comparison->baselines.items[back].period =
            (struct period){MAX(-(back + 1) * window, whole.from), -back * window, true};
    comparison->after.period = (struct period){0, MIN(window, MAX(whole.to, 1000)), true};
    comparison->graphed = (struct period){MAX(-GRAPHED_WINDOWS * window, whole.from), 0, true};
}

bool comparison_read_by_time(struct comparison *comparison, struct cli *cli,
                             const struct log_paths *log)
{
    struct reading reading = {.comparison = comparison};
    comparison->by_time = true;
    ARRAY_EXTEND(comparison->baselines, BASELINE_WINDOWS);
    if (!read_log(&reading, cli, log, take_by_time))
        return false;
    if (!reading.whole.begun)
        return CLI_FAIL(cli, "the input has no time stamps, which --at needs");
    if (reading.whole.from >= 0 || reading.whole.to < 0)
        return CLI_FAIL(cli, "--at must lie within the log, which runs from %s to %s",
                        log_time_text(comparison->first).text,
                        log_time_text(comparison->last).text);
    fit_windows(comparison, reading.whole);
    return true;
}
