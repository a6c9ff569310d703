package secret

import "testing"

func TestWritesSecretKey(t *testing.T) {
	for code, want := range map[string]bool{
		`echo "{\"token\": \"$t\"}"`:                    true,
		`printf '{"db.password":"%s"}' "$p"`:            true,
		`json.dump({'api_key': key}, out)`:              true,
		`out["session_X"] = value`:                      true,
		`json.dump(dict(rows=1, token=t), out)`:         true,
		`jq '{rows: .n, token: .t}'`:                    true,
		`echo token=$t`:                                 true,
		`printf 'user=%s\npassword=%s\n' "$u" "$p"`:     true,
		`print(f"secret={s}")`:                          true,
		`echo '{"rows": 1, "password_file": "/p"}'`:     false,
		`DB_PASSWORD=x mysql "--password=$DB_PASSWORD"`: false,
		`connect(user=u, password=conf["password"])`:    false,
		`if conf["token"] == "": exit(1)`:               false,
	} {
		if got := WritesSecretKey(code); got != want {
			t.Errorf("WritesSecretKey(%s) = %v, want %v", code, got, want)
		}
	}
}
