package dev.granary.e2e.routine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.api.TableFunction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/** Builds table functions as a user does. */
public final class FunctionJars {
    private FunctionJars() {}

    public static void install(Path jars, Path scratch, Path source) throws IOException {
        String classes = Files.createTempDirectory(scratch, "classes").toString();
        String api = TableFunction.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath();
        run("javac", "--release", "17", "-proc:none", "-cp", api, "-d", classes, source.toString());
        run(
                "jar",
                "cf",
                Files.createDirectories(jars)
                        .resolve(source.getFileName() + ".jar")
                        .toString(),
                "-C",
                classes,
                ".");
    }

    private static void run(String tool, String... arguments) {
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }
}
