// How serious a log says that an event is. Fatal is all that is worse than an error.
#pragma once

enum level { LEVEL_NONE, LEVEL_INFO, LEVEL_WARNING, LEVEL_ERROR, LEVEL_FATAL };
