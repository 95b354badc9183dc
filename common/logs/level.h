// How serious a log says that an event is. Errors include all that is worse.
#pragma once

enum level { LEVEL_NONE, LEVEL_INFO, LEVEL_WARNING, LEVEL_ERROR };
