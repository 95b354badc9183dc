#include "common/logs/calendar.h"

#include <time.h>

#include "common/base/mem.h"
#include "common/logs/keywords.h"

// English, German, French, Spanish, Portuguese, Italian, Dutch, the Nordic languages, Polish,
// Turkish, Russian and Ukrainian.
static const char months[] =
    " jan january januar jän janv janvier ene enero janeiro gen gennaio januari sty oca янв січ |"
    " feb february februar févr fév février febrero fev fevereiro februari lut Şub фев лют |"
    " mar march mär mrz märz mars marzo março mrt maart marts мар бер |"
    " apr april avr avril abr abril aprile kwi nis апр кві |"
    " may mai mayo maio mag maggio mei maj мая май тра |"
    " jun june juni juin junio junho giu giugno cze haz июн чер |"
    " jul july juli juil juillet julio julho lug luglio lip tem июл лип |"
    " aug august août ago agosto augustus augusti sie ağu авг сер |"
    " sep sept september septembre septiembre set setembro settembre wrz eyl сен вер |"
    " oct october okt oktober octobre octubre out outubro ott ottobre paź eki окт жов |"
    " nov november novembre noviembre novembro lis kas ноя лис |"
    " dec december dez dezember déc décembre dic diciembre dezembro dicembre des gru ara дек гру |";

int calendar_month(struct span word)
{
    return (int)word_group(word, months);
}

bool calendar_is_weekday(struct span word)
{
    return word_in(word, " mon tue wed thu fri sat sun monday tuesday wednesday thursday friday "
                         "saturday sunday mo di mi do fr sa so lun mar mer jeu ven sam dim mié jue "
                         "vie sáb dom gio sab seg ter qua qui sex Пн Вт Ср Чт Пт Сб Вс ");
}

bool calendar_zone_offset(struct span word, int *minutes)
{
    static const struct {
        char name[5];
        int hours;
    } zones[] = {{"UTC", 0},   {"GMT", 0},   {"WET", 0},   {"WEST", 1}, {"BST", 1},  {"CET", 1},
                 {"MEZ", 1},   {"CEST", 2},  {"MESZ", 2},  {"EET", 2},  {"SAST", 2}, {"EEST", 3},
                 {"MSK", 3},   {"HKT", 8},   {"SGT", 8},   {"JST", 9},  {"KST", 9},  {"AEST", 10},
                 {"AEDT", 11}, {"NZST", 12}, {"NZDT", 13}, {"EDT", -4}, {"EST", -5}, {"MDT", -6},
                 {"MST", -7},  {"PDT", -7},  {"PST", -8}};
    if (word.size < 3 || word.size > 4 || !is_one_of(word.data[word.size - 1], "TCZK"))
        return false;
    for (size_t i = 0; i < COUNT_OF(zones); i++)
        if (*word.data == *zones[i].name && span_equal(word, span_of(zones[i].name))) {
            *minutes = 60 * zones[i].hours;
            return true;
        }
    return false;
}

bool calendar_is_zone(struct span word)
{
    return calendar_zone_offset(word, &(int){0}) ||
           (word.size == 3 && word.data[2] == 'T' && word_in(word, " cst cdt ist "));
}

bool word_is_calendar(struct span word)
{
    if (word.size < 2 || word.size > 12)
        return false;
    // Some languages write them small, but then more of them are English words too.
    bool small = is_lower(char_at(word, 0));
    if (word_in(word, " set out ago gen des mag lip sam dim dom ter sex ") ||
        (small && word_in(word, " may mar march sep dec tem ")))
        return false;
    return calendar_month(word) || (!small && ((word.size > 2 && calendar_is_weekday(word)) ||
                                               calendar_is_zone(word) || word_in(word, " am pm ")));
}

// The year is taken to start in March, so that a leap day is its last.
int64_t calendar_days(int year, int month, int day)
{
    int64_t since_march = 12 * (int64_t)year + month - 3, years = since_march / 12;
    return 365 * years + years / 4 - years / 100 + years / 400 +
           (153 * (since_march % 12) + 2) / 5 + day - 719469;
}

int calendar_month_of(int64_t milliseconds)
{
    struct tm parts = {0};
    gmtime_r(&(time_t){milliseconds / SECOND}, &parts);
    return 12 * (parts.tm_year + 1900) + parts.tm_mon;
}
