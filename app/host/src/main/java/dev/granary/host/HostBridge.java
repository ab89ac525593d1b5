package dev.granary.host;

import io.prometheus.client.CollectorRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Duration;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/** Ties the host's services to Quarkus's HTTP server, metrics, readiness and shutdown. */
@Readiness
@Singleton
final class HostBridge implements HealthCheck {
    /**
     * Quarkus serves whatever is in this. Joining its own registry instead would lose the meters that a service registers
     * while Quarkus sets that up.
     */
    @Produces
    CollectorRegistry collectors() {
        return Host.running().meters().getPrometheusRegistry();
    }

    void offerRouter(@Observes Router router) {
        Host.running().provide(router);
    }

    void stop(@Observes ShutdownEvent event, Config config) {
        Host.running()
                .stop(config.getOptionalValue("quarkus.shutdown.timeout", Duration.class)
                        .orElse(Duration.ZERO));
    }

    @Override
    public HealthCheckResponse call() {
        HealthCheckResponseBuilder response =
                HealthCheckResponse.named("services").up();
        Host.running().conditions().forEach((name, condition) -> {
            boolean holds = condition.getAsBoolean();
            response.withData(name, holds);
            if (!holds) {
                response.down();
            }
        });
        return response.build();
    }
}
