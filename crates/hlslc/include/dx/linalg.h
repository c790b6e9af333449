#pragma once
// `dx::linalg` itself belongs to shader model 6.10. A shader that guards its use can still include this.
#include <enable_if>
#include <type_traits>
