// Finds a measurement that leaves its range, and a new value in a field that has had few.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/logs/keywords.h"
#include "daemon/math/anomaly/gauge.h"
#include "daemon/math/anomaly/variety.h"
#include "daemon/model/detector/series/field_kind.h"
#include "daemon/model/detector/series/series_detector.h"
#include "daemon/model/detector/wording.h"

enum { MOST_FIELDS = 24 };
// A new value is reported if the line has come this often for each value that the field has had,
// since it last had a new one. While it has very few, one new value does not hide the next.
enum { EVENTS_PER_VALUE = 50, FEWEST_VALUES = 4 };
// A shift must last for so many readings and seconds, and has passed after as many without it.
enum { SHIFT_READINGS = 5, SHIFT_SECONDS = 30, CALM_READINGS = 3, CALM_SECONDS = 60 };
// The next reading is too long to wait for if they come this far apart.
enum { SPARSE_SECONDS = 60 };
// What is learned waits for up to so many readings and seconds, or an eighth of the field's life.
enum { STEP_READINGS = 64, STEP_SECONDS = 600 };
// A bare integer from this on is taken for a name.
enum { LEAST_NUMERAL = 1000 };
// A counter rises at least this many times for each fall; fewer if nothing says it is a
// measurement.
enum { COUNTER_RUN = 128, PLAIN_COUNTER_RUN = 8 };
// A duration below this wakes no one, and a single one is not shown.
#define HARMLESS_SECONDS 0.025

// Numbers are watched as log(1 + x / resolution), so that a margin is a factor.
struct field {
    double slot, kind, unit, resolution;
    double rises, falls; // from one reading to the next
    double stepped_count, stepped_age;
    struct variety variety;
    struct gauge gauge;
};

struct recent_field {
    struct gauge_views views;
    double side;            // of the shift that is reported: 1 above, -1 below, or 0
    double readings, since; // of the present shift before it is reported, and then of calm
};

struct reading {
    const struct series_subject *subject;
    const struct log_value *value;
    struct field *field;
    struct recent_field *recent;
    double number;
};

// ---- Fields with few values

static void describe_field(const struct series_finding *finding, struct series_name name,
                           byte_array *text)
{
    static const char *const nouns[UNIT_PERCENT + 1] = {[UNIT_NUMBER] = "A number",
                                                        [UNIT_SECONDS] = "The time",
                                                        [UNIT_BYTES] = "The size",
                                                        [UNIT_PERCENT] = "The percentage"};
    // In prose a value is named after the word before it, which may say nothing.
    if (finding->field.size &&
        !word_in(finding->field, " a after an and are at by for from in is of on the to was with "))
        say_text(text, finding->field);
    else
        bytes_append(text, span_of(nouns[finding->unit] ? nouns[finding->unit] : "A value"));
    bytes_append(text, span_of(" in "));
    say_quoted(text, name.template);
    say_source(text, "from", name.source);
}

static void describe_new_value(const struct series_finding *finding, struct series_name name,
                               byte_array *text)
{
    describe_field(finding, name, text);
    bytes_append(text, span_of(" is "));
    say_quoted(text, finding->value);
    bytes_printf(text, " for the first time in %.0f lines", finding->found);
    if (finding->high == 0)
        return;
    bytes_append(text, span_of("; it has had "));
    say_count(text, finding->high, "other value");
}

static uint64_t hash_of(struct span text)
{
    return XXH3_64bits(text.data, text.size);
}

static void judge_text(const struct reading *reading, struct series_finding *finding)
{
    const struct series_subject *subject = reading->subject;
    struct variety *variety = &reading->field->variety;
    struct span text = reading->value->text;
    if (!variety_is_few(variety))
        return;
    uint64_t hash = hash_of(text);
    int place = variety_place(variety, hash);
    if (variety->hashes[place] != 0)
        return;
    bool settled = subject->count - variety->grew >= EVENTS_PER_VALUE * MAX(place, 1);
    if (subject->learn) {
        variety_learn(variety, place, hash);
        variety->grew = settled && place < FEWEST_VALUES ? variety->grew : subject->count;
    }
    if (finding->kind || !settled || place == MOST_VARIETY || text_is_identifier(text))
        return;
    *finding = (struct series_finding){FINDING_ONCE,
                                       .due = INFINITY,
                                       .subject = hash + reading->value->slot,
                                       .describe = describe_new_value,
                                       .found = subject->count,
                                       .high = place,
                                       .field = reading->value->name,
                                       .value = text};
}

// ---- Measurements

static double number_at(const struct field *field, double level)
{
    return copysign(expm1(fmin(fabs(level), 400)), level) * field->resolution;
}

static const struct view_range *range_of(const struct reading *reading, int view)
{
    return &reading->field->gauge.ranges[view];
}

// A change of a half is the least that matters, but a percentage cannot go far.
static struct margin margin_for(const struct field *field, int view)
{
    return (struct margin){view == VIEW_READING ? 1 : 1.0 / 3,
                           field->unit == UNIT_PERCENT ? 0.14 : 0.4};
}

static int side_of(const struct reading *reading, int view)
{
    if (!gauge_ready(&reading->field->gauge, view))
        return 0;
    return view_side(range_of(reading, view), reading->recent->views.values[view],
                     margin_for(reading->field, view));
}

// Whether the reading itself confirms a mean that is out, which one wild reading cannot keep up.
static bool confirms(const struct reading *reading, int view, int side, struct margin margin)
{
    return side ==
           view_side(range_of(reading, view), reading->recent->views.values[VIEW_READING], margin);
}

static int find_shift(const struct reading *reading, bool *confirmed)
{
    int side = side_of(reading, VIEW_READING);
    *confirmed = side;
    for (int view = VIEW_SHORT_MEAN; view < GAUGE_VIEWS && !side; view++)
        if ((side = side_of(reading, view)))
            *confirmed = confirms(reading, view, side, (struct margin){0});
    return side;
}

static bool shift_goes_on(const struct reading *reading, int side)
{
    const struct gauge *gauge = &reading->field->gauge;
    int view = gauge_ready(gauge, VIEW_LONG_MEAN) ? VIEW_LONG_MEAN : VIEW_SHORT_MEAN;
    struct margin margin = margin_for(reading->field, view);
    margin = (struct margin){margin.share / 2, margin.least / 2};
    return side_of(reading, VIEW_READING) == side ||
           (confirms(reading, view, side, margin) &&
            view_side(range_of(reading, view), reading->recent->views.values[VIEW_SHORT_MEAN],
                      margin) == side);
}

static bool was_always_zero(const struct reading *reading)
{
    const struct view_range *range = range_of(reading, VIEW_READING);
    return view_high(range) == 0 && view_low(range) == 0;
}

// One reading is enough where they hardly vary, and the next is far off or this counts failures.
static bool is_decisive(const struct reading *reading)
{
    const struct series_subject *subject = reading->subject;
    const struct view_range *range = range_of(reading, VIEW_READING);
    return side_of(reading, VIEW_READING) && view_high(range) - view_low(range) < M_LN2 &&
           (subject->age >= SPARSE_SECONDS * (subject->count - 1) * 0.9 ||
            reading->field->kind == KIND_FAILURES);
}

static bool is_harmful(const struct reading *reading, int side, double level)
{
    const struct field *field = reading->field;
    double change = side * (level - range_of(reading, VIEW_READING)->centre);
    double number = number_at(field, level);
    if (field->kind == KIND_RESERVE)
        return side < 0 && change >= log(3);
    if (side < 0 || (field->kind != KIND_LOAD && field->kind != KIND_FAILURES))
        return false;
    if (field->unit == UNIT_PERCENT)
        return number >= 85;
    if (field->kind == KIND_FAILURES && was_always_zero(reading))
        return true;
    return change >= log(3) && number >= HARMLESS_SECONDS;
}

static void describe_shift(const struct series_finding *finding, struct series_name name,
                           byte_array *text)
{
    describe_field(finding, name, text);
    bytes_append(text, span_of(finding->seconds > 0 ? " has been about " : " is "));
    say_quantity(text, finding->unit, finding->found);
    if (finding->seconds > 0) {
        bytes_append(text, span_of(" for "));
        say_duration(text, finding->seconds);
    }
    bytes_append(text, span_of("; usually "));
    say_quantity(text, finding->unit, finding->low);
    if (finding->high - finding->low <= 1e-3 * fabs(finding->high))
        return;
    bytes_append(text, span_of(" to "));
    say_quantity(text, finding->unit, finding->high);
}

// Of a line's fields, the finding is that of the first with the worst.
static void report(const struct reading *reading, enum finding_kind kind, int side, double seconds,
                   struct series_finding *finding)
{
    const struct field *field = reading->field;
    bool alone = seconds == 0 || !gauge_ready(&field->gauge, VIEW_SHORT_MEAN) ||
                 side_of(reading, VIEW_SHORT_MEAN) != side || is_decisive(reading);
    int view = alone ? VIEW_READING : VIEW_SHORT_MEAN;
    double level = reading->recent->views.values[view];
    bool borne_out = !alone || side_of(reading, VIEW_READING) == side;
    enum severity severity = kind != FINDING_ONCE && borne_out && is_harmful(reading, side, level);
    if (kind < finding->kind || (kind == finding->kind && severity <= finding->severity))
        return;
    *finding = (struct series_finding){kind,
                                       severity,
                                       .due = INFINITY,
                                       .subject = reading->value->slot,
                                       .describe = describe_shift,
                                       .found = alone ? reading->number : number_at(field, level),
                                       .low = number_at(field, view_low(range_of(reading, view))),
                                       .high = number_at(field, view_high(range_of(reading, view))),
                                       .seconds = alone ? 0 : seconds,
                                       .unit = (enum unit)fmin(fmax(field->unit, 0), UNIT_PERCENT),
                                       .field = reading->value->name};
}

static void judge_new_shift(const struct reading *reading, struct series_finding *finding)
{
    struct recent_field *recent = reading->recent;
    double now = reading->subject->now;
    bool confirmed;
    int side = find_shift(reading, &confirmed);
    if (!side || recent->readings == 0) {
        recent->readings = 0;
        recent->since = now;
    }
    recent->readings += confirmed;
    if (!confirmed)
        return;
    if (is_decisive(reading) ||
        (recent->readings >= SHIFT_READINGS && now - recent->since >= SHIFT_SECONDS)) {
        report(reading, FINDING_EXCESS, side, now - recent->since, finding);
        *recent = (struct recent_field){recent->views, side, 0, now};
    } else if (recent->readings == 1 && side_of(reading, VIEW_READING) &&
               !(reading->field->unit == UNIT_SECONDS && reading->number < HARMLESS_SECONDS)) {
        report(reading, FINDING_ONCE, side, 0, finding);
    }
}

static void judge_open_shift(const struct reading *reading, struct series_finding *finding)
{
    const struct series_subject *subject = reading->subject;
    struct recent_field *recent = reading->recent;
    int side = recent->side > 0 ? 1 : -1;
    bool goes_on = subject->open && shift_goes_on(reading, side);
    recent->readings = goes_on ? 0 : recent->readings + 1;
    recent->since = goes_on ? subject->now : recent->since;
    bool sparse = subject->now - subject->last >= 5 * SPARSE_SECONDS;
    if (!subject->open || (recent->readings >= (sparse ? 1 : CALM_READINGS) &&
                           subject->now - recent->since >= CALM_SECONDS))
        *recent = (struct recent_field){0};
    else
        report(reading, FINDING_EXCESS, side, SHIFT_SECONDS, finding);
}

static void learn_level(const struct reading *reading)
{
    struct field *field = reading->field;
    double count = range_of(reading, VIEW_READING)->count, age = reading->subject->age;
    if (count - field->stepped_count >= MIN(count / 8, STEP_READINGS) &&
        age - field->stepped_age >= MIN(age / 8, STEP_SECONDS)) {
        gauge_step(&field->gauge, peak_kept_over(age - field->stepped_age));
        field->stepped_count = count;
        field->stepped_age = age;
    }
    // A short shift goes unreported, and must not hide a long one later. One that is reported is
    // set aside whole, in case it is accepted.
    struct margin whole = {0, INFINITY}, mean = margin_for(field, VIEW_SHORT_MEAN);
    bool reported = reading->recent->side != 0;
    const struct margin reaches[] = {whole, reported ? whole : mean, reported ? whole : mean};
    gauge_learn(&field->gauge, &reading->recent->views, reaches);
}

// A counter only rises, until it starts again.
static bool is_watched(const struct field *field)
{
    const struct view_range *range = &field->gauge.ranges[VIEW_READING];
    double run = field->kind == KIND_PLAIN ? PLAIN_COUNTER_RUN : COUNTER_RUN;
    if (field->unit != UNIT_PERCENT && field->rises >= 4 && field->rises >= run * field->falls)
        return false;
    return field->kind != KIND_PLAIN || range->centre < log(LEAST_NUMERAL);
}

static void judge_number(const struct reading *reading, struct series_finding *finding)
{
    struct field *field = reading->field;
    struct recent_field *recent = reading->recent;
    double level =
        copysign(log(1 + fmin(fabs(reading->number) / field->resolution, 1e150)), reading->number);
    double before = recent->views.count > 0 ? recent->views.values[VIEW_READING] : level;
    gauge_read(&field->gauge, &recent->views, level);
    if (recent->side != 0)
        judge_open_shift(reading, finding);
    else if (is_watched(field))
        judge_new_shift(reading, finding);
    if (!reading->subject->learn || recent->views.count == 0)
        return;
    field->rises += level > before;
    field->falls += level < before;
    learn_level(reading);
    if (field->kind == KIND_PLAIN && gauge_ready(&field->gauge, VIEW_READING) &&
        range_of(reading, VIEW_READING)->centre >= log(LEAST_NUMERAL))
        field->kind = KIND_IGNORED;
}

// ---- The fields of a line

static size_t field_count(const double_array *usual)
{
    return usual->count * sizeof(double) / sizeof(struct field);
}

static struct field field_for(const struct log_value *value)
{
    struct quantity quantity = log_value_quantity(value);
    bool fine = quantity.unit == UNIT_SECONDS ||
                (quantity.unit == UNIT_NUMBER && span_has(value->text, '.'));
    return (struct field){.slot = value->slot,
                          .kind = field_kind_of(value, quantity),
                          .unit = quantity.unit,
                          .resolution = fine ? 1e-3 : 1};
}

// The place of the value's field, or else the count of fields. It is mostly `guess`.
static size_t find_field(const double_array *usual, const struct log_value *value, size_t guess)
{
    const struct field *fields = (const void *)usual->items;
    size_t count = field_count(usual), at = 0;
    if (guess < count && fields[guess].slot == value->slot)
        return guess;
    while (at < count && fields[at].slot != value->slot)
        at++;
    return at;
}

// Nothing that it may hold is of interest.
static bool is_spent(const struct field *field)
{
    return field->kind == KIND_IGNORED ||
           (field->unit == UNIT_TEXT && !variety_is_few(&field->variety));
}

static void judge_value(struct reading *reading, struct series_finding *finding)
{
    struct field *field = reading->field;
    bool numeric = field->unit != UNIT_TEXT;
    if (!numeric && variety_has(&field->variety, hash_of(reading->value->text)))
        return;
    struct quantity quantity = log_value_quantity(reading->value);
    reading->number = quantity.number;
    // A measurement may be missing at first, as "-" is in an access log.
    if (!numeric && quantity.unit >= UNIT_NUMBER && field->variety.hashes[1] == 0 &&
        reading->subject->learn)
        *field = field_for(reading->value);
    if (quantity.unit >= UNIT_NUMBER && field->unit != UNIT_TEXT && field->resolution > 0)
        judge_number(reading, finding);
    else if (quantity.unit == UNIT_TEXT)
        judge_text(reading, finding);
}

// A field that the model has not met. It is added if there is room, and the input is learned.
static void judge_new_field(const struct series_subject *subject, const struct log_value *value,
                            struct series_finding *finding)
{
    struct field field = field_for(value);
    struct recent_field unused = {0};
    if (!is_spent(&field))
        judge_value(&(struct reading){subject, value, &field, &unused, 0}, finding);
    if (subject->learn)
        ARRAY_APPEND(*subject->usual, (double *)&field, sizeof field / sizeof(double));
}

static void judge(const struct series_subject *subject, struct series_finding *finding)
{
    size_t count, at = 0;
    const struct log_value *values = log_values_list(subject->event->values, &count);
    for (const struct log_value *value = values; count--; value++, at++) {
        at = find_field(subject->usual, value, at);
        if (at == field_count(subject->usual)) {
            if (at < MOST_FIELDS)
                judge_new_field(subject, value, finding);
            continue;
        }
        struct field *field = (struct field *)subject->usual->items + at;
        if (is_spent(field))
            continue;
        ARRAY_EXTEND(*subject->recent, (at + 1) * sizeof(struct recent_field) / sizeof(double));
        struct recent_field *recent = (struct recent_field *)subject->recent->items + at;
        judge_value(&(struct reading){subject, value, field, recent, 0}, finding);
    }
}

static void treat(double_array *usual, enum treatment treatment)
{
    for (size_t at = 0; at < field_count(usual); at++)
        gauge_treat(&((struct field *)usual->items)[at].gauge, treatment);
}

const struct series_detector value_detector = {
    .reason = "value",
    .each_event = true,
    .judge = judge,
    .treat = treat,
};
