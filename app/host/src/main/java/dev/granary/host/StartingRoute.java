package dev.granary.host;

import dev.granary.model.error.ErrorCode;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import java.util.function.BooleanSupplier;

/** The port opens before a slow service has added its routes. Until then, a client must hear "later" rather than "no such path". */
final class StartingRoute {
    /** After the services' routes, and before Quarkus's page for unknown paths. */
    private static final int ORDER = 9500;

    private StartingRoute() {}

    static void mount(Router router, BooleanSupplier started) {
        router.route("/v1/*").order(ORDER).handler(context -> {
            if (started.getAsBoolean()) {
                context.next();
                return;
            }
            JsonObject error = JsonObject.of("code", ErrorCode.UNAVAILABLE.name(), "message", "The server is starting");
            context.response()
                    .setStatusCode(503)
                    .putHeader("Content-Type", "application/json")
                    .end(JsonObject.of("results", JsonArray.of(), "committed", false, "error", error)
                            .encode());
        });
    }
}
