nextsym-journal(8)

# NAME

nextsym-journal - feed the systemd journal to nextsymd

# SYNOPSIS

*nextsym-journal* [_option_]...

# DESCRIPTION

Sends each entry of the journal to a *log* model as a line of syslog, with
its priority if that is *warning* or worse, and
follows the journal as it grows. The daemon commits the journal's cursor with
the lines, so after a restart of either program no entry is lost or doubled.
The first run starts 50,000 entries back, which gives the model a history.

If the last entry read has been vacuumed or lost, it says so, with the number of
unread entries that went too where that is known, and goes on with the oldest
that came later. It reads the present boot last, even if the clock is behind.
Entries from *nextsym* and *nextsym-alerts* are passed over, since they are alerts.

The unit *nextsym-journal.service* runs it for the system's daemon, and
*nextsym-alerts@journal.service* puts the alerts in the journal.

# OPTIONS

*-m*, *--model* _model_
	The model, which is created if it is missing. Default: journal.

*--connect* _endpoint_
	The daemon. Default: $NEXTSYM_ENDPOINT, or else the user's.

*--system*
	Use the system's daemon.

*--name* _name_
	The stream and producer. Each journal that feeds a model needs its own.
	Default: journal.

*--directory* _dir_
	Read the journal files in this folder, rather than this machine's.

*--drain*
	Leave at the end of the journal, with all of it on the daemon's disk.

# EXIT STATUS

1 after a fault that may pass, such as a daemon that stays away for a minute;
2 after one that will not.

# SEE ALSO

*nextsym*(1), *nextsymd*(8)
