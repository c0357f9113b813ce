// Results whose shape depends on data.
#pragma once
