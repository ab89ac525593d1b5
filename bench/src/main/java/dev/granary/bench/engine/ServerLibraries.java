package dev.granary.bench.engine;

import dev.granary.client.App;
import dev.granary.client.Folders;
import java.io.File;
import java.nio.file.Path;

/** For a benchmark's child process, which takes from the server's folder the libraries that the command line lacks. */
public final class ServerLibraries {
    private ServerLibraries() {}

    /** It has the benchmarks' own classes too. */
    public static String classPath(Path home) {
        Path libraries = App.SERVER.jar(home).resolveSibling("lib");
        return String.join(
                File.pathSeparator,
                Folders.classPathOf(ServerLibraries.class).toString(),
                libraries.resolve("main/*").toString(),
                libraries.resolve("boot/*").toString());
    }
}
