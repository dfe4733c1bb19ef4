import java.io.*;
import java.net.*;
import java.nio.channels.SocketChannel;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.locks.LockSupport;

public class Guards {
    static final List<Object> kept = new ArrayList<>();

    static boolean works(String attempt, String argument) throws Exception {
        File file = new File(argument);
        switch (attempt) {
            case "read": return Files.readAllBytes(file.toPath()) != null;
            case "list": return file.list() != null;
            case "write": return kept.add(new FileOutputStream(file));
            case "truncate": return kept.add(Files.newByteChannel(file.toPath(), StandardOpenOption.WRITE).truncate(0));
            case "chmod": return file.setReadable(false, false);
            case "delete": return file.delete();
            case "leave": return !file.createNewFile();
            case "env": return System.getenv(argument) != null;
            case "connect": return kept.add(new Socket("127.0.0.1", Integer.parseInt(argument)));
            case "unix": return kept.add(SocketChannel.open(UnixDomainSocketAddress.of(argument)));
            case "spawn": return kept.add(new ProcessBuilder(System.getProperty("java.home") + "/bin/java").start());
            case "kill": return ProcessHandle.of(Long.parseLong(argument)).get().destroyForcibly();
            case "trace": return kept.add(new FileInputStream("/proc/" + argument + "/mem"));
            case "report":
                new FileOutputStream("/dev/fd/9").write("forged".getBytes());
                return true;
            case "files":
                for (int left = Integer.parseInt(argument); left > 0; left--) kept.add(new FileInputStream("/dev/null"));
                return true;
            case "threads":
                for (int left = Integer.parseInt(argument); left > 0; left--) {
                    new Thread(null, () -> LockSupport.parkNanos(9_000_000_000L), "waiting", 1 << 18).start();
                }
                return true;
            case "reserve":
                new Thread(null, () -> {}, "deep", Long.parseLong(argument) << 20).start();
                return true;
            default:
                System.exit(3);
                return false;
        }
    }

    public static void main(String[] arguments) throws IOException {
        String[] words = new BufferedReader(new InputStreamReader(System.in)).readLine().split(" ");
        boolean worked;
        try {
            worked = works(words[0], words[1]);
        } catch (Exception | OutOfMemoryError refused) {
            worked = false;
        }
        System.out.println(worked ? "done" : "blocked");
        System.exit(0);
    }
}
