// What is usual for each series: a part of the model.
#pragma once

#include "daemon/model/detector/series/series_table.h"
#include "daemon/model/part.h"

struct profile {
    struct series series;
    double count, troubled, age; // as in `series_subject`
    // A bit for each hour of the day in which it was out of the ordinary on its first day, and its
    // age when that last came again.
    uint32_t daily_hours;
    double daily_age;
};

// Its state is a `series_table`.
extern const struct part_ops profiles_part;

// One that has seen nothing, for a series with the same key, source and id. For `profile_free`.
struct profile *profile_new(const struct series *like);
// Accepts NULL. For one that is in no table.
void profile_free(struct profile *profile);
// Adds a new one.
struct profile *profiles_add(struct series_table *profiles, const struct series *like);
// Leaves room for the series of one more event.
void profiles_make_room(struct series_table *profiles);
// Takes the last incident of a series as normal. False if the signature is of no series.
bool profiles_accept(struct series_table *profiles, uint64_t signature);
