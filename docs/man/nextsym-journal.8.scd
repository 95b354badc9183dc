nextsym-journal(8)

# NAME

nextsym-journal - feed the systemd journal to nextsymd

# SYNOPSIS

*nextsym-journal* [_option_]...

# DESCRIPTION

Follows the journal, and sends each entry to a *log* model, which raises alerts
on what is unusual. To watch this machine, and have the alerts written back to
the journal:

```
systemctl enable --now nextsym-journal nextsym-alerts@journal
```

Each entry becomes a line of syslog, with its priority if that is *warning* or
worse. Entries from *nextsym* and *nextsym-alerts* are skipped, since they are
alerts. The first run starts 50,000 entries back, to give the model a history.

The daemon stores the journal's cursor together with the lines. So no entry is
lost or learned twice, after a restart of either program or if two feeds run at
once. The current boot is read last, even if the clock is behind.

If the entry at the cursor has been vacuumed or lost, the feed says so, with the
number of unread entries that were lost too if that is known. It then goes on
with the oldest later entry.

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
	Exit at the end of the journal, once the daemon has all of it on disk.

# EXIT STATUS

0 after *--drain*; 1 after a fault that a restart may mend, such as a daemon that
is away for a minute; 2 after one that needs the operator.

# SEE ALSO

*nextsym*(1), *nextsymd*(8)
