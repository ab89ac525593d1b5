package dev.granary.host;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.vertx.http.HttpServerStart;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.inject.Singleton;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.eclipse.microprofile.config.Config;

/**
 * Serves health and metrics, and nothing else, in plain HTTP on a port of their own. Quarkus's management interface
 * would do, but it is switched on or off when the app is built.
 */
@Singleton
final class ManagementPort {
    private static final Set<String> PATHS =
            Set.of("/q/health", "/q/health/live", "/q/health/ready", "/q/health/started", "/q/metrics");

    /** Quarkus opens the main port after this one, and the process must not seem ready until then. */
    private volatile boolean mainPortOpen;

    void opened(@ObservesAsync HttpServerStart event) {
        mainPortOpen = true;
    }

    void open(@Observes StartupEvent event, Vertx vertx, Config config) {
        Host.orExit(() -> Host.running().settings().managementPort().ifPresent(port -> listen(port, vertx, config)));
    }

    private void listen(int port, Vertx vertx, Config config) {
        // Vert.x would let the two servers take turns on it.
        if (port == config.getValue("quarkus.http.port", Integer.class)) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION, "granary.management.port must differ from the HTTP port");
        }
        Router router = Host.running().awaitRouter();
        try {
            vertx.createHttpServer()
                    .requestHandler(request -> serve(request, router))
                    .listen(port, config.getValue("quarkus.http.host", String.class))
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException failure) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "Cannot listen on the management port %d: %s"
                            .formatted(
                                    port,
                                    failure.getCause() == null
                                            ? failure
                                            : failure.getCause().getMessage()),
                    failure);
        }
    }

    private void serve(HttpServerRequest request, Router router) {
        if (!mainPortOpen) {
            request.response().setStatusCode(503).end();
        } else if (PATHS.contains(request.path())) {
            router.handle(request);
        } else {
            request.response().setStatusCode(404).end();
        }
    }
}
