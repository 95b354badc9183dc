#include "daemon/model/detector/series/profiles.h"

static void extend_states(struct profile *profile)
{
    for (size_t i = 0; i < SERIES_DETECTOR_COUNT; i++)
        state_extend(&profile->series.states[i], series_detectors[i]->usual_size);
}

struct profile *profile_new(const struct series *like)
{
    struct profile *profile = NEW(struct profile);
    profile->series = (struct series){like->key, like->source, like->id, .weight = 0};
    extend_states(profile);
    return profile;
}

void profile_free(struct profile *profile)
{
    if (profile)
        series_free_states(&profile->series);
    free(profile);
}

static struct profile *add(struct series_table *profiles, struct profile *profile)
{
    series_add(profiles, &profile->series, sizeof *profile);
    return profile;
}

struct profile *profiles_add(struct series_table *profiles, const struct series *like)
{
    return add(profiles, profile_new(like));
}

static void drop(struct series_table *profiles, struct profile *profile)
{
    series_remove(profiles, &profile->series, sizeof *profile);
    free(profile);
}

static void drop_up_to(struct series_table *profiles, uint64_t weight)
{
    struct profile *profile;
    for (size_t at = 0; (profile = registry_next(&profiles->entries, &at));)
        if (profile->series.weight <= weight)
            drop(profiles, profile);
}

void profiles_make_room(struct series_table *profiles)
{
    if (registry_count(&profiles->entries) + SERIES_KINDS > MOST_SERIES)
        drop_up_to(profiles, series_halve_weights(profiles));
}

bool profiles_accept(struct series_table *profiles, uint64_t signature)
{
    size_t detector = signature % (1 << KEY_SPARE_BITS);
    struct profile *profile = series_find(profiles, signature - detector);
    if (!profile || detector >= SERIES_DETECTOR_COUNT)
        return false;
    series_detectors[detector]->treat(&profile->series.states[detector], TREAT_AS_NORMAL);
    return true;
}

static void free_state(void *state)
{
    drop_up_to(state, UINT64_MAX);
    registry_free(&((struct series_table *)state)->entries);
}

static bool is_dropped(const struct profile *profile, struct symbol_map map)
{
    return profile->series.id != SYMBOL_UNKNOWN &&
           symbol_mapped(map, profile->series.id) == SYMBOL_UNKNOWN;
}

static void prune(void *state, struct symbol_map map)
{
    struct series_table *profiles = state;
    struct profile *profile;
    for (size_t at = 0; (profile = registry_next(&profiles->entries, &at));)
        if (is_dropped(profile, map))
            drop(profiles, profile);
}

// Peaks from different places do not add up, so a series that both have keeps its own.
static void merge_profile(struct series_table *profiles, const struct profile *other,
                          struct symbol_map map)
{
    struct profile copy = *other;
    if (copy.series.id != SYMBOL_UNKNOWN) {
        copy.series.id = symbol_mapped(map, copy.series.id);
        copy.series.key = line_key(copy.series.source, copy.series.id);
    }
    if (is_dropped(other, map) || series_find(profiles, copy.series.key) ||
        registry_count(&profiles->entries) == MOST_SERIES)
        return;
    copy.series = series_copy(&copy.series);
    add(profiles, mem_copy(&copy, 1, sizeof copy));
}

static void merge(void *state, const void *other, struct symbol_map map)
{
    const struct registry *entries = &((const struct series_table *)other)->entries;
    struct profile **sorted = (struct profile **)registry_sorted(entries);
    for (size_t i = 0; i < registry_count(entries); i++)
        merge_profile(state, sorted[i], map);
    free(sorted);
}

static size_t bytes(const void *state)
{
    return sizeof(struct series_table) + series_table_bytes(state);
}

static void save(const void *state, struct writer *writer)
{
    const struct registry *entries = &((const struct series_table *)state)->entries;
    struct profile **sorted = (struct profile **)registry_sorted(entries);
    write_uint(writer, registry_count(entries));
    for (size_t i = 0; i < registry_count(entries); i++) {
        const struct profile *profile = sorted[i];
        series_save(&profile->series, writer);
        write_double(writer, profile->count);
        write_double(writer, profile->troubled);
        write_double(writer, profile->age);
        write_uint(writer, profile->daily_hours);
        write_double(writer, profile->daily_age);
    }
    free(sorted);
}

static void load(void *state, struct reader *reader)
{
    for (size_t left = read_below(reader, MOST_SERIES + 1); left && !reader->failed; left--) {
        struct profile *profile = NEW(struct profile);
        series_load(&profile->series, state, reader);
        profile->count = read_moderate(reader);
        profile->troubled = read_moderate(reader);
        profile->age = read_moderate(reader);
        profile->daily_hours = read_below(reader, 1 << 24);
        profile->daily_age = read_moderate(reader);
        extend_states(profile);
        if (reader->failed)
            profile_free(profile);
        else
            add(state, profile);
    }
}

const struct part_ops profiles_part = {
    "profiles",   1,           .free = free_state, .prune = prune, .merge = merge, .bytes = bytes,
    .save = save, .load = load};
