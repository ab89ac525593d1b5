package dev.granary.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StartingRouteTest {
    @AutoClose
    private final RunningRouter server = new RunningRouter();

    @Test
    void aPathIsUnavailableUntilItsServiceHasAddedItOrHasStartedWithoutIt() {
        AtomicBoolean started = new AtomicBoolean();
        StartingRoute.mount(server.router, started::get);

        assertThat(get("/v1/jobs")).startsWith("503").contains("\"code\":\"UNAVAILABLE\"");
        server.router.get("/v1/jobs").handler(context -> context.end("none"));
        assertThat(get("/v1/jobs")).isEqualTo("200 none");
        started.set(true);
        assertThat(get("/v1/other")).startsWith("404");
    }

    private String get(String path) {
        HttpResponse<String> response = server.send("GET", path, "").join();
        return response.statusCode() + " " + response.body();
    }
}
