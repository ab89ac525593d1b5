package dev.granary.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.ServerProcess;
import dev.granary.e2e.Apps;
import dev.granary.e2e.Waiting;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher as the tarball has it, with its archive of classes in every state. */
class LauncherTest {
    private static final String SHARED = "dev.granary.cli.sql.SqlSession source: shared objects file";

    @TempDir
    private Path folder;

    @Test
    void anArchiveOfClassesIsMadeAndNoFaultOfItShows() throws IOException {
        Path installed = Files.createDirectories(folder.resolve("installed/app/cli/target"));
        Path jar =
                Files.copy(Apps.HOME.resolve("app/cli/target/granary-cli.jar"), installed.resolve("granary-cli.jar"));
        Files.createSymbolicLink(installed.resolve("lib"), Apps.HOME.resolve("app/cli/target/lib"));
        Files.copy(Apps.HOME.resolve("granary"), folder.resolve("installed/granary"));
        Path cache = folder.resolve("a cache");
        try (ServerProcess server = Apps.server(folder.resolve("data")).start()) {
            query(server, Path.of("/dev/null"));
            assertThat(query(server, cache)).doesNotContain(SHARED);
            Path archive = awaitArchive(cache);
            assertThat(query(server, cache)).contains(SHARED);

            byte[] bytes = Files.readAllBytes(archive);
            Arrays.fill(bytes, bytes.length / 8, bytes.length / 2, (byte) 1);
            Files.delete(archive);
            Files.write(archive, bytes);
            assertThat(query(server, cache)).doesNotContain(SHARED);

            Files.setLastModifiedTime(jar, Files.getLastModifiedTime(jar));
            query(server, cache);
            awaitArchive(cache);
            assertThat(query(server, cache)).contains(SHARED);
        }
    }

    /** Checks the answer, and returns where the JVM found its classes. */
    private String query(ServerProcess server, Path cache) throws IOException {
        ProcessBuilder launcher = new ProcessBuilder(
                        "bash",
                        "installed/granary",
                        "sql",
                        "--url",
                        server.url().toString(),
                        "--format",
                        "csv",
                        "-c",
                        "SELECT 6 * 7 n FROM dual")
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        launcher.environment()
                .putAll(Map.of(
                        ServerProcess.PASSWORD_VARIABLE,
                        Apps.PASSWORD,
                        "GRANARY_JAVA_HOME",
                        System.getProperty("java.home"),
                        "XDG_CACHE_HOME",
                        cache.toString(),
                        "_JAVA_OPTIONS",
                        "-Xlog:class+load:file=" + folder.resolve("classes-%p.txt")));
        Process process = launcher.start();
        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8).lines())
                .containsExactly("N", "42");
        assertThat(process.onExit().join().exitValue()).isZero();
        return Files.readString(folder.resolve("classes-" + process.pid() + ".txt"));
    }

    private static Path awaitArchive(Path cache) {
        File archives = cache.resolve("granary").toFile();
        Waiting.await(() -> archives.list().length == 1);
        assertThat(archives.listFiles()[0]).isNotEmpty();
        return archives.listFiles()[0].toPath();
    }
}
