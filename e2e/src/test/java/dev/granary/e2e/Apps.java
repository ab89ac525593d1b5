package dev.granary.e2e;

import dev.granary.client.App;
import dev.granary.client.MemoryBudget;
import dev.granary.client.ServerOptions;
import java.nio.file.Path;

/** Starts the packaged apps for tests: {@code try (ServerProcess server = Apps.server(folder).cells(3).start())}. */
public final class Apps {
    /** The root of the repository. */
    public static final Path HOME = Path.of("..").toAbsolutePath().normalize();

    public static final String PASSWORD = "a password for tests";

    private Apps() {}

    public static ServerOptions server(Path data) {
        return of(App.SERVER, data);
    }

    public static ServerOptions of(App app, Path data) {
        return new ServerOptions(HOME, app, data)
                .memory(MemoryBudget.parse("2g"))
                .password(PASSWORD)
                // Most tests that take a service away want to see the error.
                .setting("granary.restart-wait", "0s")
                .setting("granary.password-rounds", "1000")
                .log(line -> System.err.println(data.getFileName() + ": " + line));
    }
}
