nextsymd(8)

# NAME

nextsymd - learn n-gram and hidden Markov models from live streams of symbols

# SYNOPSIS

*nextsymd* [*--listen* _ENDPOINT_]... [*--state* _PATH_] [_OPTIONS_]

# DESCRIPTION

*nextsymd* holds models, updates them from the requests of many clients, and
answers questions about them. It stays in the foreground and logs to standard
error. Its log never holds symbols.

A reply to a change means that the change is on disk. After a crash the daemon
restores its models, open streams and producers from the state folder. If a file
there is damaged, it stops, and prints the *nextsym salvage* command that saves
the rest. While the disk fails, changes are refused with _io_error_ and queries
are answered.

An _ENDPOINT_ is *ipc://*_PATH_ or *tcp://*_HOST_*:*_PORT_. Abstract ipc names
are refused, and every tcp endpoint needs *--certificate* and *--allow*.

# OPTIONS

*--listen* _ENDPOINT_
	Serve requests here: to REQ and DEALER sockets, or with unix://_PATH_ on a
	direct socket. Repeatable. The default is the direct socket _direct_ beside
	_$XDG_RUNTIME_DIR/nextsym/socket_, unless systemd passes sockets.

*--state* _PATH_
	The folder of the models. The default is _$STATE_DIRECTORY_, or else
	_$XDG_STATE_HOME/nextsym_, or else _~/.local/state/nextsym_.

*--max-memory* _SIZE_
	Refuse, with _no_memory_, requests that would take the models past this
	size, such as 512M or 1.5G. The default is half of the memory of the machine
	or of the daemon's control group.

*--events* _ENDPOINT_
	Publish alerts on a PUB socket.

*--pull* _MODEL_*=*_ENDPOINT_
	Feed the frames of a PULL socket to this model, as lines. A missing model is
	created with the _log_ tokenizer. Repeatable.

*--group* _GROUP_
	Let this group use the ipc sockets that the daemon makes. Otherwise only its
	own user may, and the group of a socket that systemd passes.

*--certificate* _PATH_
	The daemon's CURVE keys, from *nextsym keygen* _PATH_.

*--allow* _PATH_
	Admit over tcp the client with this public certificate, or those of all the
	certificates in this folder. Repeatable.

*--config* _PATH_
	Read further settings from this file.

*--check-config*
	Check the settings and the keys, print the settings, and exit.

*--help*
	Print a summary and exit.

*--version*
	Print the version and exit.

# CONFIGURATION

Each option that takes a value, other than *--config*, can be a line of an INI
file. An option on the command line replaces the file's lines of that name.

```
[nextsymd]
max-memory = 2G
pull = syslog=ipc:///run/nextsym/syslog
```

Given neither *--config* nor *--listen*, the daemon reads _nextsymd.conf_ if it
is in _$CONFIGURATION_DIRECTORY_, or without that variable in
_$XDG_CONFIG_HOME/nextsym_ or _~/.config/nextsym_.

# SIGNALS

*SIGTERM*, *SIGINT*
	Finish the requests that have begun, save everything, and exit.

*SIGHUP*
	Read *max-memory* and *allow* again, and end the connections of keys that are
	no longer allowed. If the settings are wrong, the old ones stay.

# EXIT STATUS

0 after a clean stop; 1 if a socket or the state folder cannot be used, or the
last changes could not be saved; 2 if the settings are wrong.

# FILES

_/etc/nextsym/nextsymd.conf_, _/var/lib/nextsym_, _/run/nextsym/socket_
	The settings, state and socket of the system's daemon, which serves the
	group *nextsym*.

# EXAMPLES

```
systemctl --user enable --now nextsym.socket
nextsymd --listen ipc://./socket --state ./models
```

# SEE ALSO

*nextsym*(1), *nextsym-protocol*(7)
