; Windows Firewall's rules for a PC that serves other rooms. They open two ports to this program alone.
; They hold on every kind of network, because Windows calls a hospital's public unless it has a domain.

!macro Netsh rule
  nsExec::Exec '"$SYSDIR\netsh.exe" advfirewall firewall ${rule}'
  Pop $0
!macroend

!macro Allow program
  ; Cancelling Windows's own question leaves a rule that blocks, and such a rule outranks ours.
  !insertmacro Netsh 'delete rule name=all dir=in program="${program}"'
  StrCpy $1 'name=Wangzhen dir=in action=allow profile=any program="${program}"'
  !insertmacro Netsh "add rule $1 protocol=UDP localport=5353"
  !insertmacro Netsh "add rule $1 protocol=TCP localport=7420"
!macroend

Function OpenFirewall
  ReadRegStr $0 SHCTX "${ENTRY}" Firewall
  ${If} $InstalledIn != ""
  ${AndIf} $0 == yes
    Return ; the hospital may have narrowed the rules since
  ${EndIf}
  !insertmacro Allow "$Program\python\python.exe" ; wangzhen serve
  !insertmacro Allow "$Program\python\pythonw.exe" ; the window
  ${If} $0 == 0
    WriteRegStr SHCTX "${ENTRY}" Firewall yes
  ${Else}
    MessageBox MB_OK|MB_ICONEXCLAMATION "$(FirewallFailed)" /SD IDOK
  ${EndIf}
FunctionEnd

!macro CloseFirewall un
  Function ${un}CloseFirewall
    ReadRegStr $0 SHCTX "${ENTRY}" Firewall
    ${If} $0 == yes
      !insertmacro Netsh "delete rule name=Wangzhen"
      DeleteRegValue SHCTX "${ENTRY}" Firewall
    ${EndIf}
  FunctionEnd
!macroend
!insertmacro CloseFirewall ""
!insertmacro CloseFirewall "un."
