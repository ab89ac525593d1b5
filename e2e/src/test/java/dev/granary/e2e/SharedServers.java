package dev.granary.e2e;

import dev.granary.client.Folders;
import dev.granary.client.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Servers that last for the whole test run, for tests that keep to their own tables and never stop a server. */
public final class SharedServers implements AutoCloseable {
    private static final Path FOLDER =
            Path.of("target", "shared-servers-" + ProcessHandle.current().pid());

    /** The folder that their directories may name. */
    public static final Path FILES = FOLDER.resolve("files").toAbsolutePath();

    /** The folder that their backups and bundles may use. */
    public static final Path BACKUPS = FOLDER.resolve("backups").toAbsolutePath();

    /** The master key that they all have. */
    public static final Path KEYS = FOLDER.resolve("master-keys").toAbsolutePath();

    private final Map<Integer, ServerProcess> servers = new HashMap<>();

    /** Supplies a parameter of type {@link SharedServers}. */
    public static final class Resolver implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == SharedServers.class;
        }

        @Override
        public SharedServers resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).computeIfAbsent(SharedServers.class);
        }
    }

    SharedServers() throws IOException {
        Folders.delete(FOLDER);
        Files.createDirectories(FOLDER);
        Files.writeString(KEYS, "5a".repeat(32));
    }

    public static Path dataOf(int cells) {
        return FOLDER.resolve(cells + "-cells");
    }

    public ServerProcess withCells(int cells) {
        return servers.computeIfAbsent(
                cells,
                count -> Apps.server(dataOf(count))
                        .cells(count)
                        .files(FILES)
                        .keyFile(KEYS)
                        .backupLocations(BACKUPS.toString())
                        .start());
    }

    @Override
    public void close() {
        servers.values().forEach(ServerProcess::close);
        Folders.delete(FOLDER);
    }
}
