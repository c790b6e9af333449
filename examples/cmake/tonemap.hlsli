#pragma once

float3 reinhard(float3 color) {
    return color / (1 + color);
}
